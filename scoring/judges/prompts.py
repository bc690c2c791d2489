"""Versions of a judge's prompt, and the rater that each is with a given model."""

from itertools import chain, count
from typing import TYPE_CHECKING, Any

from scoring.activity.log import record
from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.hashing import digest
from scoring.judges.models import Prompt, Setup
from scoring.names import MAX_LENGTH, clean_name
from scoring.ratings.models import Population, Rater, Rating
from scoring.signals import items_rated

if TYPE_CHECKING:
    from scoring.providers.tables import Model

MAX_CHARACTERS = 20_000


def versions(judge: str) -> list[Prompt]:
    """Oldest first. The first is the built-in prompt."""
    from scoring.judges.messages import INSTRUCTIONS

    stored = Prompt.objects.filter(judge=judge).order_by("number")
    if not stored.exists():
        clean_name(judge, "judge")
        first = {"text": INSTRUCTIONS, "state": Prompt.State.IN_USE}
        Prompt.objects.get_or_create(judge=judge, number=1, defaults=first)
    return list(stored)


def find_prompt(judge: str, number: int | None = None) -> Prompt:
    """Without a number, the version in use."""
    known = versions(judge)
    for prompt in known:
        if prompt.number == number or (number is None and prompt.state == Prompt.State.IN_USE):
            return prompt
    raise BadInput(f"“{judge}” has no prompt version {number}. Its newest is {len(known)}.")


@exclusive()
def save_prompt(judge: str, text: str, *, by: str) -> Prompt:
    """A new version, on trial; or the one that has this text already."""
    text = text.replace("\r\n", "\n").strip()
    if not text or len(text) > MAX_CHARACTERS or "\0" in text:
        raise BadInput(f"A judge's prompt is 1 to {MAX_CHARACTERS:,} characters of text.")
    known = versions(judge)
    if same := next((prompt for prompt in known if prompt.text == text), None):
        return same
    prompt = Prompt.objects.create(
        judge=judge,
        number=len(known) + 1,
        text=text,
        state=Prompt.State.ON_TRIAL,
        informed=any(old.is_tuned and old.state != Prompt.State.ON_TRIAL for old in known),
        created_by=by,
    )
    _reconsider(judge)
    record("saved a judge's prompt", str(prompt), by=by)
    return prompt


@exclusive()
def put_in_use(prompt: Prompt, *, by: str) -> None:
    """This ends the tuning: other versions retire, and held-out disputes show again."""
    Prompt.objects.filter(judge=prompt.judge).update(state=Prompt.State.RETIRED)
    Prompt.objects.filter(pk=prompt.pk).update(state=Prompt.State.IN_USE)
    _reconsider(prompt.judge)
    record("put a judge's prompt in use", str(prompt), by=by)


def _reconsider(judge: str) -> None:
    """Which of its ratings count has changed. Only its lowest scores put outputs in the queue."""
    for population in Population.objects.filter(judgings__setup__prompt__judge=judge).distinct():
        its = Rating.objects.filter(item__population=population, rater__setup__prompt__judge=judge)
        lowest = population.rubric.spec.scale[0]
        if low := {item for item, scores in its.values_list("item", "scores") if lowest in scores}:
            items_rated.send(Rating, population=population, item_ids=sorted(low))


def find_setup(prompt: Prompt, model: "Model") -> Setup | None:
    return prompt.setups.filter(hash=_hash(model)).select_related("rater").first()


@exclusive()
def setup_for(prompt: Prompt, model: "Model") -> Setup:
    if setup := find_setup(prompt, model):
        return setup
    rater = Rater.objects.create(
        name=_free_name(prompt, model.snapshot), is_judge=True, snapshot=model.snapshot
    )
    return prompt.setups.create(rater=rater, parameters=_parameters(model), hash=_hash(model))


def _parameters(model: "Model") -> dict[str, Any]:
    """Without the token cap: raising it cures answers that were cut off, and changes no other."""
    return {key: value for key, value in model.parameters.items() if key != "max_output_tokens"}


def _hash(model: "Model") -> str:
    from scoring.judges.messages import FRAME_VERSION

    return digest(model.snapshot, _parameters(model), FRAME_VERSION)


def _free_name(prompt: Prompt, snapshot: str) -> str:
    """`eye`, `eye v2`, then `eye v2 (snapshot)`. An imported rater or a person keeps their name."""
    plain = str(prompt) if prompt.is_tuned else prompt.judge
    longer = f"{prompt} ({snapshot})"[: MAX_LENGTH - 10]
    names = chain([plain[:MAX_LENGTH], longer], (f"{longer} {number}" for number in count(2)))
    return next(name for name in names if not Rater.objects.filter(name=name).exists())
