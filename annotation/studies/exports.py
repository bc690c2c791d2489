"""A study's ratings, votes and outputs, in the form that import reads."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Case, Exists, Min, OuterRef, QuerySet, Value, When

from annotation.studies.cover import covered_outputs, uncover
from annotation.studies.models import Study
from annotation.studies.slots import in_random_sample
from annotation.studies.withheld import VOTE_SUBJECT, Withheld, withheld_in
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
    told_of = _outputs_told_of(what, study)
    if not include_private:
        told_of = told_of.exclude(case__in=private_cases())
    if viewer_id:  # A download shows models and scores, as a page does.
        told_of = told_of.filter(~Exists(covered_outputs(viewer_id).filter(pk=OuterRef("pk"))))
        uncover(viewer_id, list(told_of.values_list("pk", flat=True)))
    private = told_of.filter(case__in=private_cases()).values("case").distinct()
    record_export(
        f"the {what} of {f'“{study}”' if study else 'every study'}",
        by=by or (Rater.objects.get(pk=viewer_id).name if viewer_id else "unknown"),
        private=private.count() if include_private else 0,
    )
    if what == "outputs":
        return write_table(output_rows(told_of), tuple(OUTPUT_FIELDS), format)
    read, columns = (_ratings, RATING_COLUMNS) if what == "ratings" else (_votes, VOTE_COLUMNS)
    rows = (
        row
        for each in ([study] if study else Study.objects.order_by("pk"))
        for row in read(each, withheld_in(each.pk, viewer_id, include_private=include_private))
    )
    return write_table(rows, columns, format)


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


def _ratings(study: Study, withheld: Withheld) -> Iterator[dict[str, Any]]:
    hides, names = veil().hides, [dimension.name for dimension in study.rubric.spec.dimensions]
    ratings = Rating.objects.filter(item__population=study.pk, current=True)
    # Saying which ratings the sample holds lets the file give the same audit as the study.
    drawn = Case(
        When(in_random_sample(study), Value(Drawn.RANDOM.value)),
        When(drawn=Drawn.GOLD, then="drawn"),
        default=Value(Drawn.PICKED.value),
    )
    fields = {"item": "item__name", "case": "item__case_name", "model": "item__model"}
    fields |= {"rater": "rater__name", "comment": "comment", "flagged": "flagged"}
    fields |= {"blind": "blind", "set_aside": "set_aside"}
    rows = ratings.order_by("item_id", "id").values_list(
        "item__output", "scores", "reasons", "rater__is_judge", drawn, *fields.values()
    )
    about = {"study": study.name, "rubric": str(study.rubric)}
    for output, scores, reasons, is_judge, why, *values in rows.iterator():
        row = dict(zip(fields, values, strict=True), rater_kind=KINDS[is_judge], drawn=why, **about)
        if output in withheld.outputs or hides(row["rater"], row["case"]):
            continue
        places = [place for place, score in enumerate(scores) if score is not None]
        # A rating that is "can't tell" throughout still needs a row for its flag or comment.
        for place in places or ([0] if row["comment"] or row["flagged"] else []):
            comment = reasons[place] if reasons else row["comment"]
            yield row | {"dimension": names[place], "score": scores[place], "comment": comment}


def _votes(study: Study, withheld: Withheld) -> Iterator[dict[str, Any]]:
    hides, tuned = veil().hides, set(tuned_raters().values_list("name", flat=True))
    votes = Vote.objects.filter(population=study.pk, current=True).order_by("id")
    rows = votes.values_list(
        *VOTE_SUBJECT,
        *("model_a", "model_b", "rater__name", "rater__is_judge", "winner"),
        *("comment", "blind", "set_aside"),
    )
    for one, other, case, a, b, rater, is_judge, winner, comment, blind, aside in rows.iterator():
        if withheld.has_vote(one, other, case) or hides(rater, case):
            continue
        # A prompt that was tuned on a case has not met it blind.
        blind = blind and not (rater in tuned and is_working(case))
        values = (case, a, b, rater, KINDS[is_judge], winner, comment, blind, aside, study.name)
        yield dict(zip(VOTE_COLUMNS, values, strict=True))
