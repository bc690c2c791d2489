import pytest

from annotation.studies import lifecycle
from annotation.triage import promotion, queue
from annotation.triage.models import Failure, Promotion
from annotation.triage.rules import Opinion, causes
from scoring.errors import BadInput
from scoring.evalsets.drafts import add_cases, publish
from scoring.evalsets.models import Member
from scoring.formats.cases import CaseRow
from scoring.ratings.rubrics import inferred_spec
from tests.making import BROKEN, NO_VIEWBOX, grid, held, import_outputs, import_scores, review, save

pytestmark = pytest.mark.django_db
LOW = (2, 1, 2, 2, 1)


def listed(tab="open", **filters):
    rows = queue.listing(queue.Filter(tab, **filters).failures())
    return [(row["case"], row["model"], row["reasons"]) for row in rows]


def failing(cases=1):
    rows = grid(cases)
    import_outputs(
        [row | {"output": (BROKEN, NO_VIEWBOX)[place % 2]} for place, row in enumerate(rows)]
    )
    return list(Failure.objects.order_by("pk").values_list("pk", flat=True))


def draft():
    members = Member.objects.filter(version__number=None).order_by("name")
    return list(members.values_list("name", "case__prompt", "origin", "regression"))


@pytest.mark.parametrize(
    ("scores", "overlap", "fails"),
    [
        ([0, 0], 2, True),
        ([0, 1], 2, False),
        ([0], 2, False),
        ([0], 1, True),
        ([0, 0, 2], 3, True),
        ([0, None], 2, False),
        ([1, 1], 2, False),
    ],
)
def test_the_lowest_level_fails_from_more_than_half_of_a_complete_overlap(scores, overlap, fails):
    opinions = [Opinion(f"p{n}", False, [score]) for n, score in enumerate(scores)]
    opinions.append(Opinion("eye", True, [0]))

    found = causes(opinions, inferred_spec("r", ["Tone"], [0, 1, 2]), overlap)

    assert [(cause.kind, cause.passing_level) for cause in found] == [("lowest", 1)] * fails


def test_failed_checks_enter_once_however_often_they_are_imported():
    failing()
    failing()

    assert listed() == [("c0", "alpha-1", ["not parseable"]), ("c0", "beta-2", ["no viewBox"])]
    assert len(listed(reason="viewbox_present")) == len(listed(model="alpha-1")) == 1


def test_ratings_queue_an_output_and_a_correction_takes_it_out(person):
    ann, bob = person("ann"), person("bob")
    import_outputs(grid(1, ["alpha-1"]), overlap=2)
    review(ann, LOW)
    assert listed() == []

    [assignment] = held(bob)
    save(assignment, LOW, flagged=True)
    reasons = ["flagged", "lowest level on Geometric precision"]
    assert listed(dimension="Geometric precision") == [("c0", "alpha-1", reasons)]

    save(assignment, LOW, revision=2)
    assert listed()[0][2] == reasons[1:]
    save(assignment, revision=3)
    assert not Failure.objects.exists()


def test_lowering_the_overlap_completes_what_one_person_failed(person):
    study = import_outputs(grid(1, ["alpha-1"]), overlap=2)
    review(person("ann"), LOW)

    lifecycle.set_overlap(study, 1)

    assert len(listed()) == 1


@pytest.mark.parametrize(("scores", "confirmed"), [(LOW, 1), ([2] * 5, 0)])
def test_a_judges_suspicion_is_listed_apart_until_people_settle_it(person, scores, confirmed):
    study = import_outputs(grid(30, ["alpha-1"]), cases=5, overlap=1, seed=1)
    outside = study.population.items.filter(slots=None).first().case_name
    import_scores(study, "eye", {(outside, "alpha-1"): LOW})
    assert (listed(), listed("suspected")[0][2]) == ([], ["suspected on Geometric precision"])
    suspect = Failure.objects.get().pk
    with pytest.raises(BadInput, match="only suspected"):
        promotion.promote([suspect], set_name="s", by="lee")

    queue.send_to_review([suspect])
    [item] = review(person("ann"), scores, limit=1)

    assert (item.case_name, item.ratings.get(rater__name="ann").drawn) == (outside, "picked")
    assert (len(listed()), listed("suspected")) == (confirmed, [])


def test_a_dismissed_suspect_comes_back_if_people_fail_it(person):
    import_scores(import_outputs(grid(1, ["alpha-1"]), overlap=1), "eye", {("c0", "alpha-1"): 1})
    queue.dismiss([Failure.objects.get().pk], note="The judge is harsh.", by="lee")

    review(person("ann"), LOW)

    assert len(listed()) == 1


def test_dismissing_needs_a_reason_and_can_be_undone():
    first, _ = failing()
    with pytest.raises(BadInput, match="Say why"):
        queue.dismiss([first], note=" ", by="lee")

    queue.dismiss([first], note="A token cap.", by="lee")
    assert (len(listed()), len(listed("dismissed"))) == (1, 1)
    promotion.undo([first])
    assert len(listed()) == 2


def test_promotion_keeps_what_failed_the_level_that_passes_and_the_ratings(person):
    import_outputs(grid(1, ["alpha-1"]), overlap=1)
    review(person("ann"), LOW, comment="Lopsided.")

    promotion.promote([Failure.objects.get().pk], set_name="s", by="lee", note="Common.")

    assert draft() == [
        ("c0", "Draw sun 0.", "promoted", [{"dimension": "Geometric precision", "level": 2}])
    ]
    kept = Promotion.objects.get()
    [rating] = kept.lineage["ratings"]
    assert (rating["rater"], rating["comment"], rating["scores"]["Editability"]) == (
        "ann",
        "Lopsided.",
        1,
    )
    assert (kept.failure.decided_by, kept.failure.note) == ("lee", "Common.")


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_undoing_promotions_in_either_order_restores_the_case_that_was_there(order):
    ids = failing()
    add_cases([CaseRow(1, "c0", "Draw sun 0.", "svg", {}, {}, False, None, [])], set_name="s")
    publish("s", by="lee")
    promotion.promote(ids[:1], set_name="s", by="lee", edits={"prompt": "Edited."})
    promotion.promote(ids[1:], set_name="s", by="lee")
    both = [{"check": "parseable"}, {"check": "viewbox_present"}]
    assert draft() == [("c0", "Edited.", "imported", both)]

    promotion.undo([ids[order[0]]])
    assert draft() == [("c0", ["Edited.", "Draw sun 0."][order[1]], "imported", [both[order[1]]])]
    promotion.undo([ids[order[1]]])
    assert draft() == [("c0", "Draw sun 0.", "imported", [])]


def test_a_case_never_replaces_another_prompt_of_the_same_name():
    ids = failing()
    add_cases([CaseRow(1, "c0", "Something else.", "svg", {}, {}, False, None, [])], set_name="s")

    promotion.promote(ids, set_name="s", by="lee")

    assert [prompt for _, prompt, *_ in draft()] == ["Something else.", "Draw sun 0."]


def test_a_published_promotion_cannot_be_undone():
    ids = failing()
    promotion.promote(ids, set_name="s", by="lee")
    publish("s", by="lee")

    with pytest.raises(BadInput, match="published in s@1"):
        promotion.undo(ids)


def test_one_unknown_id_promotes_nothing():
    with pytest.raises(BadInput, match="no failure 99999"):
        promotion.promote([*failing(), 99999], set_name="s", by="lee")

    assert (len(listed()), draft()) == (2, [])


def test_a_dismissal_covers_the_reasons_that_it_was_made_on_and_no_other(person):
    import_outputs([grid(1)[0] | {"output": NO_VIEWBOX}], overlap=1)
    failure, [assignment] = Failure.objects.get().pk, held(person("ann"))
    queue.dismiss([failure], note="It scales anyway.", by="lee")

    save(assignment, flagged=True)
    assert listed()[0][2] == ["no viewBox", "flagged"]

    queue.dismiss([failure], note="Still fine.", by="lee")
    save(assignment, flagged=True, comment="Really.", revision=2)
    assert listed() == []


def test_a_second_person_joining_takes_nothing_out_of_the_queue(lead, person):
    import_outputs(grid(1))
    review(lead, LOW)

    person("ann")

    assert len(listed()) == 2


def test_an_output_that_a_person_rated_in_another_study_is_not_suspected(person):
    import_outputs(grid(1, ["alpha-1"]), "one")
    review(person("ann"))

    import_scores(import_outputs(grid(1, ["alpha-1"]), "two"), "eye", {("c0", "alpha-1"): 1})

    assert listed("suspected") == []
