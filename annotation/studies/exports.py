"""A study's ratings, votes and outputs, in the form that import reads."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.db.models import Case, Min, Q, QuerySet, Value, When

from annotation.studies.cover import covered_outputs, uncover
from annotation.studies.models import Study
from annotation.studies.slots import in_random_sample
from scoring.evalsets.cases import private_cases
from scoring.evalsets.exporting import record_export
from scoring.formats.cases import CaseRow
from scoring.formats.tables import write_table
from scoring.judges.halves import is_working, tuned_raters, veil
from scoring.ratings.models import Drawn, Item, Rater, Rating, Vote
from scoring.runs.exporting import OUTPUT_FIELDS, output_rows
from scoring.runs.models import Output

RATING_COLUMNS = (
    *("item", "case", "model", "rater", "rater_kind", "dimension", "score"),
    *("comment", "flagged", "drawn", "blind", "set_aside", "study", "rubric"),
)
VOTE_COLUMNS = (
    *("case", "model_a", "model_b", "rater", "rater_kind", "winner"),
    *("comment", "blind", "set_aside", "study"),
)
KINDS = ("human", "judge")


def export(
    what: str,
    study: Study | None,
    *,
    format: Any,
    include_private: bool,
    viewer_id: int | None = None,
    by: str = "",
) -> Iterator[bytes]:
    """`what` is ratings, votes or outputs. A viewer gets nothing of outputs covered for them.

    The log names `by`, or else the viewer.
    """
    withheld = [covered_outputs(viewer_id)] if viewer_id else []
    if not include_private:
        withheld.append(Output.objects.filter(case__in=private_cases()))
    studies = [study] if study else list(Study.objects.order_by("pk"))
    told_of = _outputs_told_of(what, study)
    for hidden in withheld:
        told_of = told_of.exclude(pk__in=hidden)
    if viewer_id:  # A download shows models and scores, as a page does.
        uncover(viewer_id, list(told_of.values_list("pk", flat=True)))
    private = told_of.filter(case__in=private_cases()).values("case").distinct()
    record_export(
        f"the {what} of {f'“{study}”' if study else 'every study'}",
        by=by or (Rater.objects.get(pk=viewer_id).name if viewer_id else "unknown"),
        private=private.count() if include_private else 0,
    )
    if what == "ratings":
        return write_table(_rating_rows(studies, withheld), RATING_COLUMNS, format)
    if what == "votes":
        return write_table(_vote_rows(studies, withheld), VOTE_COLUMNS, format)
    return write_table(output_rows(told_of), tuple(OUTPUT_FIELDS), format)


def _outputs_told_of(what: str, study: Study | None) -> QuerySet[Output]:
    outputs = Output.objects.filter(run__ready=True)
    items = Item.objects.filter(population=study.pk) if study else Item.objects.all()
    if what == "ratings":
        items = items.filter(ratings__current=True)
    elif what == "votes":
        votes = Vote.objects.filter(population=study.pk) if study else Vote.objects.all()
        items = items.filter(case_name__in=votes.values("case_name"))
    elif study:
        items = items.filter(gold=False)
    else:
        return outputs
    return outputs.filter(pk__in=items.values("output"))


def cases_in(study: Study) -> list[CaseRow]:
    """The study's cases, ready to start a set with."""
    private = set(private_cases().values_list("case_id", flat=True))
    outputs = Output.objects.filter(items__population=study.pk, items__gold=False).order_by("pk")
    first = Output.objects.filter(
        pk__in=outputs.values("case").annotate(first=Min("pk")).order_by().values("first")
    )
    rows: dict[str, CaseRow] = {}
    for place, output in enumerate(first.select_related("case").order_by("pk").iterator(), 1):
        case = output.case
        name = f"{case.name}-{case.hash[:6]}" if case.name in rows else case.name
        content = (case.prompt, case.kind, case.expect, output.tags, case.pk in private)
        rows[name] = CaseRow(place, name, *content, origin=None, regression=[])
    return list(rows.values())


def _rating_rows(studies: Iterable[Study], withheld: list[QuerySet[Output]]) -> Iterator[dict]:
    hides = veil().hides
    for study in studies:
        rubric, names = str(study.rubric), [d.name for d in study.rubric.spec.dimensions]
        ratings = Rating.objects.filter(item__population=study.pk, current=True)
        for hidden in withheld:
            ratings = ratings.exclude(item__in=Item.objects.filter(output__in=hidden))
        # Saying which ratings the sample holds lets the file give the same audit as the study.
        why = Case(
            When(in_random_sample(study), Value(Drawn.RANDOM.value)),
            When(drawn=Drawn.GOLD, then="drawn"),
            default=Value(Drawn.PICKED.value),
        )
        rows = ratings.order_by("item_id", "id").values_list(
            *("scores", "reasons", "comment", "rater__is_judge"),
            *("item__name", "item__case_name", "item__model", "rater__name"),
            *("flagged", why, "blind", "set_aside"),
        )
        for scores, reasons, comment, is_judge, *rest in rows.iterator():
            if hides(rater=rest[3], case_name=rest[1]):
                continue
            who, marks = (*rest[:4], KINDS[is_judge]), (*rest[4:], study.name, rubric)
            places = [place for place, score in enumerate(scores) if score is not None]
            # A rating that is "can't tell" throughout still needs a row for its flag or comment.
            for place in places or ([0] if comment or marks[0] else []):
                said = (names[place], scores[place], reasons[place] if reasons else comment)
                yield dict(zip(RATING_COLUMNS, (*who, *said, *marks), strict=True))


def _vote_rows(studies: Iterable[Study], withheld: list[QuerySet[Output]]) -> Iterator[dict]:
    hides, tuned = veil().hides, set(tuned_raters().values_list("name", flat=True))
    for study in studies:
        votes = Vote.objects.filter(population=study.pk, current=True)
        for hidden in withheld:
            items = Item.objects.filter(population=study.pk, output__in=hidden)
            unlinked = Q(item_a=None) | Q(item_b=None)
            votes = votes.exclude(item_a__in=items).exclude(item_b__in=items)
            votes = votes.exclude(unlinked, case_name__in=items.values("case_name"))
        rows = votes.order_by("id").values_list(
            *("case_name", "model_a", "model_b", "rater__name", "rater__is_judge", "winner"),
            *("comment", "blind", "set_aside"),
        )
        for case, a, b, rater, is_judge, winner, comment, blind, aside in rows.iterator():
            if hides(rater, case):
                continue
            # A prompt that was tuned on a case has not met it blind.
            blind = blind and not (rater in tuned and is_working(case))
            values = (case, a, b, rater, KINDS[is_judge], winner, comment, blind, aside, study.name)
            yield dict(zip(VOTE_COLUMNS, values, strict=True))
