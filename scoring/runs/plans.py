"""What a run would ask, and what that would cost."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from django.conf import settings

from scoring.errors import BadInput
from scoring.evalsets.models import Version
from scoring.evalsets.versions import content_hash, find_version
from scoring.hashing import digest
from scoring.providers import Config, Model, Request, Template, load_config
from scoring.providers.config import read_config
from scoring.runs.calls.engine import Ask, Forecast, forecast
from scoring.runs.calls.ledger import check_cap
from scoring.runs.models import Launch

MAX_SAMPLES = 1000
MAX_CALLS = 1_000_000
READ_AT_ONCE = 200


@dataclass(frozen=True)
class Plan:
    version: Version
    model: Model
    template: Template
    samples: int = 1
    fresh: bool = False  # Make real calls, whatever the cache holds.
    batch: bool = False
    spending_cap: float | None = None
    config_path: Path | None = None

    @cached_property
    def calls(self) -> int:
        return self.version.members.count() * self.samples

    @cached_property
    def content_hash(self) -> str:
        return self.version.hash or content_hash(self.version)

    @property
    def identity(self) -> str:
        model, template = self.model, self.template
        what = (model.name, model.version, template.name, template.version, self.samples)
        return digest(self.version.pk, self.content_hash, *what, self.fresh)

    @property
    def never_asks_for_svg(self) -> bool:
        """Whether there are drawings to make, and no prompt for one says so."""
        drawings = self.version.members.filter(case__kind="svg")
        if "svg" in (self.template.system + self.template.user).lower():
            return False
        return drawings.exists() and not drawings.filter(case__prompt__icontains="svg").exists()

    def asks(self, done: Collection[tuple[int, int]] = ()) -> Iterator[Ask]:
        """Labelled with the set's member and the sample. `done` holds (case id, sample)."""
        members = self.version.members.select_related("case").order_by("name")
        last = ""
        while some := list(members.filter(name__gt=last)[:READ_AT_ONCE]):
            last = some[-1].name
            for member in some:
                system, user = self.template.fill(member.case.prompt)
                stable = bool(system) and system == self.template.system
                request = Request((user,), system, cache_prefix=0 if stable else None)
                for sample in range(1, self.samples + 1):
                    if (member.case_id, sample) not in done:
                        yield Ask((member, sample), request, sample)


def plan(
    set_name: str,
    alias: str,
    *,
    template: str | None = None,
    samples: int = 1,
    fresh: bool = False,
    batch: bool = False,
    spending_cap: float | None = None,
    config: Config | None = None,
) -> Plan:
    """`set_name` is NAME or NAME@N. Whatever is wrong is BadInput here, before any call."""
    config = config or load_config(settings.WORKSPACE)
    model, texts = config.model(alias), config.template(template)
    if not 1 <= samples <= MAX_SAMPLES:
        raise BadInput(f"A case takes 1 to {MAX_SAMPLES:,} samples.")
    check_cap(model, spending_cap)
    path = config.path.resolve() if config.path else None
    made = Plan(find_version(set_name), model, texts, samples, fresh, batch, spending_cap, path)
    if not made.calls:
        raise BadInput(f"{made.version} has no cases.")
    if made.calls > MAX_CALLS:
        raise BadInput(f"That is {made.calls:,} calls, and a run makes at most {MAX_CALLS:,}.")
    return made


def estimate(plan: Plan) -> Forecast:
    """How many asks the cache answers, and the range of the others' cost. It makes no call."""
    return forecast(plan.model, plan.asks(), fresh=plan.fresh, batch=plan.batch)


def plan_of(launch: Launch) -> Plan:
    """A started run's plan, with today's limits and prices. Never with another model."""
    run, path = launch.run, Path(launch.config_path)
    config = read_config(path) if path.is_file() else load_config(settings.WORKSPACE)
    model = config.model(run.alias)
    if model.version != launch.model_version:
        raise BadInput(
            f"The address, snapshot or parameters of models.{run.alias} have changed since run "
            f"{run.pk} began. Change them back, or start a new run."
        )
    assert run.set_version
    template = Template(name=run.template, **launch.texts)
    terms = (launch.samples, launch.fresh, launch.batch, launch.spending_cap)
    made = Plan(run.set_version, model, template, *terms, config.path)
    if made.content_hash != launch.content_hash:
        raise BadInput(
            f"{made.version} has changed since run {run.pk} began. "
            "Start a new run: the replies so far come from the cache."
        )
    return made
