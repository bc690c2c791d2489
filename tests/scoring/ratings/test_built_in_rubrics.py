import pytest

from annotation.studies.lifecycle import Plan, open_study
from scoring.ratings.rubrics import find_rubric
from scoring.runs.models import Output
from tests.making import grid, import_outputs

pytestmark = pytest.mark.django_db
TEXTS = [row | {"kind": "text", "output": "Paris"} for row in grid(first=10)]


@pytest.mark.parametrize(
    ("rows", "name"), [(TEXTS, "Answer quality"), (TEXTS + grid(1), "Drawing quality")]
)
def test_a_new_study_gets_the_rubric_for_texts_if_its_outputs_are_all_texts(rows, name):
    imported = import_outputs(rows, rubric=None)
    opened = open_study("again", Output.objects.all(), Plan())

    assert imported.rubric.name == opened.rubric.name == name


def test_a_rubric_that_a_lead_picks_stands():
    assert import_outputs(TEXTS, rubric=find_rubric("Drawing quality")).rubric.name == (
        "Drawing quality"
    )
