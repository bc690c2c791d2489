"""`evalhub run`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from evalhub.cli.commands.runs import report, waiting
from evalhub.cli.console import (
    ACTOR,
    plain,
    print_json,
    say,
)
from evalhub.cli.options import (
    AsJson,
    Estimate,
    MaxCost,
    Rubric,
    SetVersion,
)
from evalhub.workspace import open_workspace
from scoring.names import counted

if TYPE_CHECKING:
    from scoring.runs.plans import Plan

app = typer.Typer()


@app.command()
def run(
    set_name: SetVersion,
    model: Annotated[str, typer.Option(metavar="ALIAS", help="A model in evalhub.toml.")],
    template: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeat it for a run with each.")
    ] = None,
    samples: Annotated[int, typer.Option(metavar="K", help="Calls for each case.")] = 1,
    study: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Open a study on the outputs, or add them to it."),
    ] = None,
    rubric: Rubric = None,
    max_cost: MaxCost = None,
    batch: Annotated[
        bool, typer.Option("--batch", help="Use the provider's batches: cheaper, within a day.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="Make new calls, whatever the cache holds.")
    ] = False,
    estimate: Estimate = False,
    as_json: AsJson = False,
) -> None:
    """Call a model on a set, score its outputs, and wait. Repeat the command to resume."""
    open_workspace()
    from annotation.studies.from_runs import into_study
    from scoring.runs import launching

    terms: dict[str, Any] = {"fresh": fresh, "batch": batch, "spending_cap": max_cost}
    plans = [
        launching.plan(set_name, model, template=name, samples=samples, **terms)
        for name in dict.fromkeys(template or [""])
    ]
    afterwards = into_study(study, rubric)
    forecasts = [_forecast(plan, needs_key=not estimate) for plan in plans]
    if estimate:
        if as_json:
            print_json(forecasts)
        else:
            print(plain("\n".join(forecast["sentence"] for forecast in forecasts)))
        return
    ended = []
    for plan, forecast in zip(plans, forecasts, strict=True):
        say(forecast["sentence"])
        with waiting(model) as watch:
            ended.append(launching.run_now(plan, by=ACTOR, watch=watch, **afterwards))
    report(ended, as_json)


def _forecast(plan: "Plan", *, needs_key: bool) -> dict[str, Any]:
    from scoring.providers.connection import read_key
    from scoring.runs import launching
    from scoring.runs.summary import expected_cost

    found = launching.estimate(plan)
    cost = found.estimate
    if cost.calls and needs_key:
        read_key(plan.model.provider)
    if plan.never_asks_for_svg:
        say("No prompt asks for SVG, and these cases are drawings. Consider --template draw.")
    using = f" with {plan.template.name}" if plan.template.name else ""
    calls = f"{counted(cost.calls, 'call')} {expected_cost(cost)}" if cost.calls else "no call"
    cached = f"; {found.cached:,} from the cache" if found.cached else ""
    return {
        "template": plan.template.name or None,
        "calls": cost.calls,
        "cached": found.cached,
        "input_tokens": cost.input_tokens,
        "output_tokens": cost.output_tokens,
        "cost_usd": cost.cost_usd,
        "sentence": f"{plan.model.name} on {plan.version}{using}: {calls}{cached}.",
    }
