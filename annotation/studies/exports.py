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
    if viewer_id:  # A download shows models and scores, as a page does.
        given = Output.objects.filter(items__population__in=[s.pk for s in studies])
        for hidden in withheld:
            given = given.exclude(pk__in=hidden)
        uncover(viewer_id, list(given.values_list("pk", flat=True)))
    record_export(
        f"the {what} of {f'“{study}”' if study else 'every study'}",
        by=by or (Rater.objects.get(pk=viewer_id).name if viewer_id else "unknown"),
        private=_private_count(what, study, withheld) if include_private else 0,
    )
    if what == "ratings":
        return write_table(_rating_rows(studies, withheld), RATING_COLUMNS, format)
    if what == "votes":
        return write_table(_vote_rows(studies, withheld), VOTE_COLUMNS, format)
    outputs = Output.objects.all()
    if study:
        outputs = outputs.filter(items__population=study.pk, items__gold=False)
    for hidden in withheld:
        outputs = outputs.exclude(pk__in=hidden)
    return write_table(output_rows(outputs), tuple(OUTPUT_FIELDS), format)


def _private_count(what: str, study: Study | None, withheld: list[QuerySet[Output]]) -> int:
    """How many private cases an export tells of."""
    outputs = Output.objects.filter(case__in=private_cases(), run__ready=True)
    items = Item.objects.filter(population=study.pk) if study else Item.objects.all()
    if what == "ratings":
        items = items.filter(ratings__current=True)
    elif what == "votes":
        votes = Vote.objects.filter(population=study.pk) if study else Vote.objects.all()
        items = items.filter(case_name__in=votes.values("case_name"))
    else:
        items = items.filter(gold=False)
    if study or what != "outputs":
        outputs = outputs.filter(pk__in=items.values("output"))
    for hidden in withheld:
        outputs = outputs.exclude(pk__in=hidden)
    return outputs.values("case").distinct().count()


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
            *("item__name", "item__case_name", "item__model", "rater__name", "rater__is_judge"),
            *("scores", "reasons", "comment", "flagged", why, "blind", "set_aside"),
        )
        for (
            *who,
            is_judge,
            scores,
            reasons,
            comment,
            flagged,
            drawn,
            blind,
            aside,
        ) in rows.iterator():
            for place, score in enumerate(scores):
                if score is not None:
                    said = (names[place], score, reasons[place] if reasons else comment)
                    marks = (flagged, drawn, blind, aside, study.name, rubric)
                    yield dict(
                        zip(RATING_COLUMNS, (*who, KINDS[is_judge], *said, *marks), strict=True)
                    )


def _vote_rows(studies: Iterable[Study], withheld: list[QuerySet[Output]]) -> Iterator[dict]:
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
        for case, a, b, rater, is_judge, *rest in rows.iterator():
            values = (case, a, b, rater, KINDS[is_judge], *rest, study.name)
            yield dict(zip(VOTE_COLUMNS, values, strict=True))
