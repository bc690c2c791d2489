"""A simulated model: it draws the built-in probes, well or badly, and knows what it got wrong."""

from collections.abc import Iterable
from dataclasses import dataclass

from scoring.probes.chance import Chance
from scoring.probes.drawings.flaws import BROKEN, Flaw, pick_flaws, quality
from scoring.probes.drawings.picture import picture

__all__ = ["BROKEN", "Drawing", "Flaw", "draw"]

WRAPPINGS = [
    "{svg}",
    "{svg}",
    "```svg\n{svg}\n```",
    "Here is the {subject}:\n\n```xml\n{svg}\n```\n\nTell me if you would like any changes.",
]
PROSE = "I would start with an oval for the {subject}, then add the {object} and a soft shadow."


@dataclass(frozen=True)
class Drawing:
    reply: str
    quality: dict[str, int]  # The true level, from 1 to 3, on each dimension of the default rubric.
    flaws: frozenset[Flaw]


def draw(
    case: dict, *, skill: float = 1.0, seed: int, flaws: Iterable[Flaw] | None = None
) -> Drawing:
    """Draw with the flaws that `skill` (0 to 1) happens to make, or with exactly `flaws`."""
    if flaws is None:
        flaws = pick_flaws(skill, Chance("flaws", case["case"], seed, float(skill)))
    flaws = frozenset(flaws)
    chance = Chance("picture", case["case"], seed)
    reply = _reply(picture(case, flaws, chance), case["tags"], flaws, chance)
    return Drawing(reply, quality(flaws), flaws)


def _reply(svg: str, tags: dict[str, str], flaws: frozenset[Flaw], chance: Chance) -> str:
    if Flaw.PROSE_ONLY in flaws:
        return PROSE.format_map(tags)
    if Flaw.MALFORMED in flaws:
        svg = svg.replace("</g>", "", 1)
    reply = chance.pick(WRAPPINGS).format(svg=svg, subject=tags["subject"])
    if Flaw.CUT_OFF in flaws:
        return reply[: int(len(reply) * chance.between(0.3, 0.8))]
    return reply
