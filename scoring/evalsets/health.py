"""Whether a version is large, fresh and secret enough to trust."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from scoring.evalsets import tallies
from scoring.evalsets.coverage import coverage
from scoring.evalsets.models import Member, Version
from scoring.names import counted
from scoring.stats.cells import ENOUGH_IN_A_CELL

ENOUGH_CASES = 200
ROTATE_AFTER = timedelta(days=91)


@dataclass(frozen=True)
class Sign:
    key: str
    title: str
    ok: bool
    value: str
    advice: str  # What to do about it, or why it is well.


@dataclass(frozen=True)
class Health:
    cases: int
    headline: int
    generated: int
    private: int
    regression: int
    rotation_due: datetime | None
    signs: list[Sign]

    @property
    def wanting(self) -> list[Sign]:
        return [sign for sign in self.signs if not sign.ok]


def health(version: Version, *, now: datetime | None = None) -> Health:
    """Size and shares are of the headline cases, since the score rests on those."""
    makeup = tallies.makeup(version)
    rows = [(*row, count) for row, count in makeup.items() if row[0] != Member.Origin.PROMOTED]
    headline = sum(count for *_, count in rows)
    generated = sum(count for origin, _, _, count in rows if origin == Member.Origin.GENERATED)
    private = sum(count for _, is_private, _, count in rows if is_private)
    regression = sum(count for (_, _, is_regression), count in makeup.items() if is_regression)
    due = rotation_due(version)
    signs = [
        _size(headline),
        _half("generated", generated, headline, f"Generate {headline - 2 * generated:,} more."),
        _half("private", private, headline, f"Hold back {(headline + 1) // 2 - private:,} more."),
        _cells(version),
        _rotation(version, due, now or timezone.now()),
    ]
    return Health(makeup.total(), headline, generated, private, regression, due, signs)


def rotation_due(version: Version) -> datetime | None:
    """A quarter after the last rotation was published, or else the first version."""
    history = version.eval_set.versions.exclude(number=None).filter(pk__lte=version.pk)
    dates = list(history.order_by("number").values_list("published_at", "rotation"))
    starts = [at for place, (at, rotation) in enumerate(dates) if at and (rotation or not place)]
    return starts[-1] + ROTATE_AFTER if starts else None


def _size(cases: int) -> Sign:
    ok = cases >= ENOUGH_CASES
    advice = f"At least {ENOUGH_CASES}." if ok else f"Add {ENOUGH_CASES - cases} to reach 200."
    return Sign("size", "Headline cases", ok, f"{cases:,}", advice)


def _half(key: str, count: int, cases: int, advice: str) -> Sign:
    ok = 0 < cases <= 2 * count
    advice = advice if cases else "There are no headline cases yet."
    share = f"{100 * count // (cases or 1)}%"  # Rounded down: 49.6% must not read as half.
    return Sign(key, key.capitalize(), ok, share, "At least half." if ok else advice)


def _cells(version: Version) -> Sign:
    matrix = coverage(version)
    if not matrix.axes:
        return Sign("coverage", "Thin cells", False, "No tags", "Tag the cases to see coverage.")
    thin, cells = matrix.thin_count, counted(matrix.size, "cell")
    advice = f"Of {cells}, with under {ENOUGH_IN_A_CELL} cases."
    return Sign("coverage", "Thin cells", not thin, f"{thin:,}", advice)


def _rotation(version: Version, due: datetime | None, now: datetime) -> Sign:
    if version.rotation and not version.number:
        return Sign("rotation", "Rotation", True, "Drafted", "Publish the draft to finish it.")
    if due is None:
        return Sign("rotation", "Rotation", True, "Not due", "Due a quarter after publishing.")
    day = f"{due.day} {due:%b %Y}"
    if now >= due:
        return Sign("rotation", "Rotation", False, "Due", f"Since {day}.")
    return Sign("rotation", "Rotation", True, "Not due", f"Due on {day}.")
