"""Ways to ask for a setting, and which of them a server has just refused."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from scoring.providers.calls import Json
from scoring.providers.failures import CallError, Failure

# Tells "not this parameter" from "too large" and the like, which the user must mend.
REFUSAL = re.compile(
    r"unsupported|(not|n't) (be )?(support|permit|allow|accept)|unrecognized|unknown|unexpected"
    r"|deprecated|may only|cannot both|must be (unset|one of|verified)|input should be '"
    r"|invalid (think|reasoning)|does not match any|is mandatory",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Option:
    name: str  # What is remembered once it is refused.
    fields: Json
    words: str | None  # How a refusal mentions it. None if it must never be given up.


Ladder = list[Option]  # One setting's options, best first. Past the last, nothing is sent.


def droppable(**fields: object) -> list[Ladder]:
    """A ladder of one step for each field that is set."""
    return [[Option(key, {key: value}, key)] for key, value in fields.items() if value is not None]


def choose(ladders: Iterable[Ladder], refused: Collection[str]) -> list[Option]:
    best = (next((o for o in ladder if o.name not in refused), None) for ladder in ladders)
    return [option for option in best if option]


def blamed(error: CallError, options: Iterable[Option], snapshot: str) -> Option | None:
    """The option that an error refuses: the first that it mentions, as the rest is advice."""
    if error.failure is not Failure.BAD_REQUEST or not REFUSAL.search(error.message):
        return None
    # A snapshot's name may hold a word such as "thinking" or "seed".
    text = re.sub(rf"(?<!\w){re.escape(snapshot)}(?!\w)", "", error.message)
    text = f"{error.parameter or ''} {text}"
    mentions = [
        (found.start(), option)
        for option in options
        if option.words and (found := re.search(rf"\b({option.words})\b", text, re.IGNORECASE))
    ]
    return min(mentions, key=lambda mention: mention[0])[1] if mentions else None
