import random
from dataclasses import replace

import pytest
from sklearn.metrics import cohen_kappa_score

from annotation.audit import rulings
from annotation.audit.disputes import cell_items, disputed_items
from annotation.audit.findings import as_json, examine, own_models
from annotation.audit.loading import scores_of
from annotation.audit.reviewers import records
from annotation.audit.scores import of_rows
from annotation.audit.versions import by_version
from annotation.review import history
from annotation.studies import cover, lifecycle
from annotation.studies.exports import export
from annotation.studies.models import Assignment, Sighting, Study
from annotation.triage.models import Failure
from scoring.errors import BadInput
from scoring.formats.ratings import read_ratings
from scoring.ratings.models import Rating
from tests.making import BROKEN, grid, held, import_outputs, import_scores, review, save

FIRST = "Structural correctness"


def eye(name):
    def scores(item):
        truth = random.Random(item.name).randint(1, 3)
        chance = random.Random(name + item.name)
        return [truth if chance.random() < 0.7 else chance.randint(1, 3) for _ in range(5)]

    return scores


def judge_all(study):
    items = study.population.items.filter(gold=False)
    import_scores(study, "eye", {(item.case_name, item.model): eye("eye")(item) for item in items})


def first(study):
    study.refresh_from_db()
    return examine(scores_of(study)).dimensions[FIRST]


@pytest.fixture
def team(person):
    return [person("ann"), person("bob")]


@pytest.fixture
def study(team):
    rows = [*grid(30), grid(1, ["gamma"])[0] | {"output": BROKEN}]
    study = import_outputs(rows, cases=12, overlap=2, seed=1)
    for someone in team:
        review(someone, eye(someone.username))
    judge_all(study)
    return study


def test_a_judge_is_paired_with_every_person_on_the_sample(study):
    items = [slot.item for slot in study.slots.all()]
    ann, bob, judge = ([eye(name)(item)[0] for item in items] for name in ("ann", "bob", "eye"))

    audit = first(study)

    assert audit.people.agreement.kappa.value == pytest.approx(cohen_kappa_score(ann, bob))
    expected = cohen_kappa_score(ann + bob, judge + judge)
    assert audit.judges[0].agreement.kappa.value == pytest.approx(expected)
    assert (audit.judges[0].agreement.n, audit.judges[0].agreement.cases) == (24, 12)


def test_picked_outputs_stay_out_and_the_export_gives_the_same_audit(study, team, tmp_path):
    before = first(study)
    lifecycle.pick(
        study, study.population.items.filter(slots=None).values_list("pk", flat=True)[:6]
    )
    assert all(review(someone, [1] * 5) for someone in team)
    path = tmp_path / "ratings.csv"
    path.write_bytes(b"".join(export("ratings", study, format="csv", include_private=False)))

    from_file = examine(of_rows(read_ratings(path), scale=None, weights=None, threshold=None))

    assert first(study) == before
    assert from_file.dimensions[FIRST] == before


def test_a_suspect_rated_out_of_turn_counts_only_once_dealing_reaches_its_block(team):
    study = import_outputs(grid(50), overlap=2, seed=1)
    suspect = study.slots.filter(block=2).first().item
    lifecycle.pick(study, [suspect.pk])

    for someone in team:
        assert review(someone, eye(someone.username), limit=11)[0] == suspect
    assert suspect.pk not in scores_of(study).item

    for someone in team:
        review(someone, eye(someone.username))
    assert first(study).people.agreement.n == 100


def test_a_matrix_cell_opens_the_items_that_it_counts(study):
    scores, table = scores_of(study), first(study).people.agreement.table

    sizes = [
        [len(cell_items(scores, 0, None, row, column)) for column in range(3)] for row in range(3)
    ]

    assert sizes == [list(row) for row in table]
    assert len(disputed_items(scores, None, 0)) == 24 - sum(table[k][k] for k in range(3))


def test_a_ruling_changes_no_kappa(study):
    before = as_json(examine(scores_of(study)))

    rulings.rule(study.slots.first().item, [3] * 5, note="", gold=True, examples=[FIRST], by="lee")

    assert as_json(examine(scores_of(study))) == before


def test_setting_a_reviewer_aside_reopens_their_work_and_can_be_undone(study, team, person):
    before, failures = first(study), Failure.objects.filter(suspected=False).count()
    with pytest.raises(BadInput, match="Say why"):
        rulings.set_aside(study, team[0].rater, reason="", by="lee")

    rulings.set_aside(study, team[0].rater, reason="Clicked through.", by="lee")
    assert (first(study).people.agreement.n, study.outstanding, held(team[0])) == (0, 24, [])
    assert Failure.objects.filter(suspected=False).count() < failures

    rulings.restore(study, team[0].rater, by="lee")
    assert (first(study), study.outstanding) == (before, 0)
    assert Failure.objects.filter(suspected=False).count() == failures
    assert study.set_asides.get().reason == "Clicked through."


def test_gold_items_train_then_measure_a_reviewer_and_stay_out_of_kappa(study, person):
    for slot in study.slots.all()[:8]:
        rulings.rule(slot.item, [3, 3, None, None, None], note="", gold=True, examples=[], by="lee")
    later = import_outputs(grid(20, first=100), "later", overlap=1, seed=2)
    lifecycle.configure(later, overlap=1, reviewers=[], gold_percent=50, training_items=2)
    cat = person("cat")

    items = review(cat, [3, 1, 2, 2, 2])

    assert [item.gold for item in items[:2]] == [True, True]
    assert (len(items), len(set(items)), sum(item.gold for item in items)) == (48, 48, 8)
    lessons = history.feedback(Assignment.objects.filter(training=True).first())
    assert [(lesson.given, lesson.ruled) for lesson in lessons] == [(3, 3), (1, 3)]
    scores = scores_of(later, times=True)
    [record] = records(later, scores, 0)
    assert (record.gold.hits, record.gold.n, len(scores.item)) == (6, 12, 40)


def test_revising_opens_a_study_of_unseen_cases_under_a_version_with_the_example(study, team):
    example = study.slots.first().item
    rulings.rule(example, [3] * 5, note="", gold=False, examples=[FIRST], by="lee")
    with pytest.raises(BadInput, match="as it was"):
        rulings.revise(study, study.rubric.spec, name="next", by="lee")
    spec = replace(rulings.with_proposed_examples(study.rubric), weights="linear")

    revision, is_fresh = rulings.revise(study, spec, name="next", by="lee")

    assert (is_fresh, revision.rubric.number, study.rubric.spec.weights) == (True, 2, "none")
    assert revision.rubric.spec.dimensions[0].levels[2].example == example.output_id
    seen = set(study.slots.values_list("item__case_name", flat=True))
    cases = {item.case_name for someone in team for item in review(someone, eye("same"))}
    assert len(cases) == 12
    assert not cases & seen
    before, after = by_version(revision, None).dimensions[FIRST]
    assert before.audit.people.decision.kappa.value < after.audit.people.decision.kappa.value == 1


def test_what_a_lead_could_be_dealt_is_covered_and_rating_it_uncovered_is_not_blind(lead, team):
    study = import_outputs(grid(1), overlap=2)
    outputs = set(study.population.items.values_list("output", flat=True))
    review(team[0])
    assert cover.show(lead.rater_id, outputs) == outputs

    cover.uncover_by_choice(lead.rater, [min(outputs)])
    assert cover.show(lead.rater_id, outputs) == {max(outputs)}
    review(lead)

    blind = dict(Rating.objects.filter(rater=lead.rater).values_list("item__output", "blind"))
    assert blind == {min(outputs): False, max(outputs): True}
    assert (first(study).people.agreement.n, scores_of(study).left_out) == (1, {"not blind": 1})


def test_what_a_lead_saw_while_it_could_not_be_dealt_is_not_blind_when_it_is(lead, team):
    study = import_outputs(grid(1), overlap=1)
    review(team[0])
    assert not cover.show(lead.rater_id, study.population.items.values_list("output", flat=True))

    lifecycle.set_overlap(study, 2)
    review(lead)

    assert not Rating.objects.filter(rater=lead.rater, blind=True).exists()


def test_a_correction_after_seeing_the_others_leaves_the_blind_score_in_the_audit(lead, team):
    study = import_outputs(grid(1, ["alpha-1"]), overlap=2)
    review(team[0], [3] * 5)
    [assignment] = held(lead)
    save(assignment, [1] * 5)
    cover.show(lead.rater_id, [assignment.slot.item.output_id])

    save(assignment, [3] * 5, revision=2)

    assert sorted(scores_of(study).table[:, 0]) == [1, 3]


def test_nothing_is_covered_in_a_study_that_is_closed_or_for_others(lead, team):
    narrowed = import_outputs(grid(1), "narrowed", reviewers=[team[0].rater])
    lifecycle.set_state(import_outputs(grid(1, first=1), "closed"), Study.State.CLOSED)
    assert not cover.covered_outputs(lead.rater_id).exists()

    lifecycle.set_reviewers(narrowed, [])

    assert cover.covered_outputs(lead.rater_id).count() == 2


@pytest.mark.parametrize(
    ("judge", "own"),
    [("Acme-5", ["acme-5"]), ("acme-5-mini as judge", ["acme-5-mini"]), ("eye", []), ("m", [])],
)
def test_a_judges_own_model_is_the_one_that_its_name_holds(judge, own):
    assert own_models(judge, ["acme-5", "acme-5-mini", "other"]) == own


def test_a_rating_that_is_not_blind_leaves_its_place_in_the_overlap_to_someone_else(lead, team):
    study = import_outputs(grid(1), overlap=2)
    cover.uncover_by_choice(
        lead.rater, list(study.population.items.values_list("output", flat=True))
    )

    assert [len(review(someone)) for someone in (team[0], lead, team[1])] == [2, 2, 2]

    assert (first(study).people.agreement.n, study.outstanding) == (2, 0)


def test_what_a_rater_who_was_set_aside_adds_by_file_is_set_aside_too(study, team):
    rulings.set_aside(study, team[0].rater, reason="Careless.", by="lee")
    unrated = study.population.items.filter(slots=None).first()

    import_scores(study, "ann", {(unrated.case_name, unrated.model): 1}, kind="human")

    assert not Rating.objects.filter(rater=team[0].rater, set_aside=False).exists()


def test_a_download_leaves_out_what_is_covered_and_uncovers_only_what_it_holds(lead, team):
    study = import_outputs(grid(10), cases=2, overlap=1, seed=1)
    [rated] = review(team[0], limit=1)
    judged = study.slots.filter(answers=0).first().item
    import_scores(study, "eye", {(judged.case_name, judged.model): 1})

    rows = export("ratings", study, format="csv", include_private=False, viewer_id=lead.rater_id)

    assert b",eye," not in b"".join(rows)
    assert list(Sighting.objects.values_list("output", flat=True)) == [rated.output_id]
