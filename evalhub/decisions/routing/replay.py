"""What a rule set would have cost and scored, on outputs that runs already hold."""

import math
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from evalhub.decisions.compare import stored
from evalhub.decisions.compare.results import EVERY_CHECK, Results, case_code, metrics_of
from evalhub.decisions.compare.stored_ratings import rated_studies
from evalhub.decisions.routing.figures import AMOUNTS, sentence
from evalhub.decisions.routing.rules import PERSON, Needs, Routing, read_routing
from scoring.errors import BadInput
from scoring.jobs.running import Progress
from scoring.names import counted
from scoring.providers import Request
from scoring.providers.cost import input_tokens
from scoring.runs.models import Output, Run
from scoring.stats.amounts import mean_amount
from scoring.stats.comparing import difference
from scoring.stats.estimates import Estimate
from scoring.stats.means import Series, plain_mean, with_interval

LEVELS = {"easy": 0.15, "low": 0.15, "medium": 0.5, "hard": 0.85, "high": 0.85}
ANSWERS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
Route = Mapping[str, list[int]]  # For each alias, the cases that it answers.


def needs_of(tags: Mapping[str, str], prompt: str) -> Needs:
    """From the tags complexity (or difficulty), reasoning and context_tokens."""
    level = tags.get("complexity", tags.get("difficulty", "")).strip().lower()
    complexity, tokens = LEVELS.get(level, _number(level)), _number(tags.get("context_tokens", ""))
    return Needs(
        complexity if 0 <= complexity <= 1 else None,
        ANSWERS.get(tags.get("reasoning", "").strip().lower()),
        int(tokens) if 0 <= tokens < math.inf else input_tokens(Request((prompt or " ",))),
    )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def replay(progress: Progress, rules: dict[str, Any], runs: dict[str, int]) -> dict[str, Any]:
    """`runs` gives the run that stands for each alias."""
    routing = read_routing(rules)
    chosen = {alias: Run.objects.get(pk=runs[alias]) for alias in routing.aliases}
    outputs = Output.objects.filter(run__in=chosen.values())
    stored.finish_scoring(outputs, lambda share: progress(share * 0.8))
    studies = [rated_studies(run) for run in chosen.values()]
    study = next((each for each in studies[0] if all(each in rest for rest in studies)), None)
    results = {alias: stored.of_run(run, study) for alias, run in chosen.items()}
    progress(0.9)

    picked = {case for each in results.values() for case in each.left_out}
    rows = outputs.order_by("pk").values_list("case__hash", "tags", "case__prompt")
    needs = {
        code: needs_of(tags, prompt)
        for key, tags, prompt in rows.iterator()
        if (code := case_code(key)) not in picked
    }
    have = {alias: set(each.case.tolist()) for alias, each in results.items()}
    if not set.intersection(*have.values()):
        raise BadInput("These runs have no case in common. Choose runs of one eval set.")
    route: dict[str, list[int]] = {alias: [] for alias in [*routing.aliases, PERSON]}
    fell_back = 0
    for case, need in needs.items():
        way = routing.route(need)
        use = next((a for a in (way.use, way.fallback) if case in have.get(a, [case])), PERSON)
        route[use].append(case)
        fell_back += use != way.use
    figures = _figures(results, route)
    return {
        "sentence": sentence(figures, routing.aliases[0]),
        "cases": len(needs),
        "runs": [{"alias": a, "run": run.pk, "model": run.model} for a, run in chosen.items()],
        "answered": {use: len(cases) for use, cases in route.items()},
        "fell_back": fell_back,
        "figures": figures,
        "notes": _notes(routing, list(needs.values()), len(route[PERSON]), fell_back),
    }


def _figures(results: Mapping[str, Results], route: Route) -> list[dict[str, Any]]:
    every: dict[tuple[str, str], list[Series | None]] = {
        (key, title): [_amount(each, key) for each in results.values()]
        for key, title in AMOUNTS.items()
    }
    metrics = metrics_of(results.values())
    minor = {("rate", each.title) for each in metrics if each.is_rate and each != EVERY_CHECK}
    for metric in metrics:
        style = "rate" if metric.is_rate else "level"
        trusted = (each.trusted(metric) for each in results.values())
        every[style, metric.title] = [series and series.without_judge() for series in trusted]
    answered = np.array([case for alias in results for case in route[alias]], np.int64)
    figures = []
    for (style, title), found in every.items():
        by_alias = {alias: series for alias, series in zip(results, found, strict=True) if series}
        if any(route[alias] and alias not in by_alias for alias in results):
            continue  # A mean that skipped one alias's cases would mislead.
        parts = [series.on(np.array(route[alias], np.int64)) for alias, series in by_alias.items()]
        if not sum(map(len, parts)):
            continue
        columns = zip(*((part.case, part.score, part.broken) for part in parts), strict=True)
        case, score, broken = map(np.concatenate, columns)
        routed, first = Series(case, score, broken, parts[0].scale), found[0]
        change = difference(routed, first).estimate if first else Estimate(None)
        alone = {alias: _mean(s.on(answered), style) for alias, s in by_alias.items()}
        figures.append(
            {
                "name": title,
                "style": style,
                "minor": (style, title) in minor,
                "routed": _mean(routed, style),
                "change": _plain(change),
                "alone": alone,
            }
        )
    return figures


def _amount(results: Results, key: str) -> Series | None:
    known = ~np.isnan(values := results.amounts[key])
    return Series(results.case[known], values[known], np.zeros(known.sum(), bool)) or None


def _mean(series: Series, style: str) -> dict[str, Any]:
    if style in AMOUNTS:
        return _plain(mean_amount(series.case_means, series.cases))
    return _plain(with_interval(plain_mean(series), series.scale))


def _plain(found: Estimate) -> dict[str, Any]:
    return {key: asdict(found)[key] for key in ("value", "interval")}


def _notes(routing: Routing, needs: list[Needs], to_people: int, fell_back: int) -> list[str]:
    notes = []
    asked = {key.partition("_")[0] for rule in routing.rules for key in rule.model_fields_set}
    for tag in ("complexity", "reasoning"):
        if tag in asked and (unknown := sum(getattr(need, tag) is None for need in needs)):
            cases = counted(unknown, "case has", "cases have")
            notes.append(f"{cases} no usable “{tag}” tag, so no rule on it could fit.")
    if fell_back:
        cases = counted(fell_back, "case")
        notes.append(f"{cases} had no output in the chosen alias's run, and fell back.")
    if to_people:
        notes.append(f"The figures leave out the {counted(to_people, 'case')} handed to a person.")
    return notes
