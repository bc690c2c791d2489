from collections.abc import Iterable

from scoring.errors import BadInput
from scoring.formats.ratings import RatingRow
from scoring.formats.votes import VoteRow
from scoring.ratings.models import Rater


def rater_ids(rows: Iterable[RatingRow | VoteRow]) -> dict[str, int]:
    """The id of each rater that the rows name; new ones are stored."""
    ids: dict[str, int] = {}
    for row in rows:
        if row.rater not in ids:
            is_judge = row.rater_kind == "judge"
            rater, _ = Rater.objects.get_or_create(name=row.rater, defaults={"is_judge": is_judge})
            if rater.is_judge != is_judge:
                cause = f"“{rater}” is a {rater.kind} in this workspace, not a {row.rater_kind}."
                raise BadInput(cause, row=row.row, column="rater_kind")
            ids[row.rater] = rater.pk
    return ids
