"""Small data of our own, and short ways to put it through the real use cases."""

from annotation.review import dealing, saving
from annotation.studies import answer_imports, imports
from annotation.studies.lifecycle import Plan
from annotation.studies.models import Study
from scoring.formats.outputs import OutputRow
from scoring.formats.ratings import RatingRow
from scoring.ratings.rubrics import default_rubric

DIMENSIONS = (
    "Structural correctness",
    "Geometric precision",
    "Detail richness",
    "Visual plausibility",
    "Editability",
)
BROKEN = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><rect width="9"'
NO_VIEWBOX = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>'


def svg(radius=20):
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">'
        f'<g id="sun"><circle cx="50" cy="50" r="{radius}" fill="orange"/></g></svg>'
    )


def grid(cases=3, models=("alpha-1", "beta-2"), first=0):
    """Rows of an outputs file: every model's drawing of every case."""
    return [
        {"case": f"c{c}", "prompt": f"Draw sun {c}.", "model": model, "output": svg(10 + place)}
        for c in range(first, first + cases)
        for place, model in enumerate(models)
    ]


def import_outputs(rows, study="spot check", set_name=None, **plan):
    """Texts too get the rubric for drawings, whose DIMENSIONS the other helpers score."""
    if not Study.objects.filter(name=study).exists():
        plan.setdefault("rubric", default_rubric())
    empty = {"kind": "svg", "expect": {}, "tags": {}}
    empty |= dict.fromkeys(("item", "sample", "latency_ms", "cost_usd"))
    rows = [OutputRow(row=number, **empty | row) for number, row in enumerate(rows, 2)]
    terms = {"source": "test", "study_name": study, "plan": Plan(**plan), "set_name": set_name}
    return imports.import_outputs(rows, **terms).study


def import_scores(study, rater, scores, kind="judge"):
    """`scores` maps (case, model) to one score for all dimensions, or to one for each."""
    rows = [
        RatingRow(2, None, case, model, rater, kind, dimension, score)
        for (case, model), given in scores.items()
        for dimension, score in zip(
            DIMENSIONS, [given] * 5 if isinstance(given, int) else given, strict=True
        )
    ]
    return answer_imports.import_ratings(rows, study_name=str(study))


def held(person, count=1):
    tokens = dealing.hold(person.rater_id, count)
    return [saving.find_assignment(person.rater_id, token) for token in tokens]


def save(assignment, scores=(2, 2, 2, 2, 2), **answer):
    current = saving.find_assignment(assignment.rater_id, assignment.token)
    saving.save(current, saving.Answer(scores=tuple(scores), **answer))


def review(person, scores=(2, 2, 2, 2, 2), limit=10_000, **answer):
    """Rate until nothing is dealt. `scores` may be a function of the item. Gives the items."""
    items = []
    while len(items) < limit and (assignments := held(person)):
        items.append(assignments[0].slot.item)
        save(assignments[0], scores(items[-1]) if callable(scores) else scores, **answer)
    return items
