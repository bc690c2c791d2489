import random
from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from annotation.review import dealing, saving
from annotation.studies import lifecycle
from annotation.studies.models import Assignment, Slot, Study
from annotation.studies.slots import recount
from scoring.errors import BadInput
from scoring.ratings.models import Rating, Vote
from tests.making import BROKEN, grid, held, import_outputs, import_scores, review, save


@pytest.fixture
def team(person):
    return [person(name) for name in ("ann", "bob", "cat")]


def lapse_all():
    Assignment.objects.update(lease_until=timezone.now() - timedelta(seconds=1))


def ratings_by_item():
    return Counter(Rating.objects.filter(current=True).values_list("item", flat=True))


def test_each_output_gets_exactly_its_overlap_and_broken_ones_are_not_dealt(team):
    import_outputs([*grid(4), grid(1, ["gamma"])[0] | {"output": BROKEN}], overlap=2)

    assert [len(review(someone)) for someone in team] == [8, 8, 0]
    assert set(ratings_by_item().values()) == {2}
    assert dealing.remaining(team[2].rater_id).all_done


def test_reviewers_share_blocks_of_whole_cases_in_orders_of_their_own(team):
    import_outputs(grid(50), overlap=2, seed=1)

    ann, bob = (review(someone, limit=50) for someone in team[:2])

    assert set(ann) == set(bob)
    assert ann != bob
    assert set(Counter(item.case_name for item in ann).values()) == {2}
    assert {item.case_name for item in ann} != {f"c{n}" for n in range(25)}


def test_a_reviewer_holds_at_most_two_and_asking_again_gives_the_same(team):
    import_outputs(grid(4))
    ann = team[0].rater_id

    tokens = dealing.hold(ann, 5)

    assert len(tokens) == 2
    assert (dealing.hold(ann, 2), dealing.hold(ann)) == (tokens, tokens[:1])


def test_a_skipped_slot_goes_first_to_someone_else_and_never_back(team):
    import_outputs(grid(10), overlap=1)
    [skipped] = held(team[0])

    dealing.skip(skipped)
    dealing.skip(skipped)

    assert held(team[1])[0].slot == skipped.slot
    assert skipped.slot.item not in review(team[0])


def test_a_lapsed_lease_is_dealt_again_and_the_late_save_is_still_kept(team):
    study = import_outputs(grid(1, ["alpha-1"]), overlap=1)
    [late] = held(team[0])
    assert held(team[1]) == []
    assert dealing.remaining(team[1].rater_id).held_by_others == 1

    lapse_all()
    assert len(review(team[1])) == 1
    save(late)

    study.refresh_from_db()
    assert (list(ratings_by_item().values()), study.outstanding) == ([2], 0)


def test_a_lapsed_item_comes_back_to_its_reviewer_under_the_same_token(team):
    import_outputs(grid(1, ["alpha-1"]), overlap=1)
    [first] = held(team[0])
    lapse_all()

    dealing.skip(held(team[1])[0])

    assert held(team[0])[0].token == first.token


def test_a_raised_overlap_reopens_what_was_finished(team):
    study = import_outputs(grid(2), overlap=1)
    review(team[0])
    assert review(team[1]) == []

    lifecycle.set_overlap(study, 2)

    assert (len(review(team[0])), len(review(team[1]))) == (0, 4)


def test_the_default_overlap_is_one_until_a_second_person_joins(person):
    alone = person("lee", "lead")
    default, chosen = (
        import_outputs(grid(1), "default"),
        import_outputs(grid(1), "chosen", overlap=1),
    )
    assert default.overlap == 1
    review(alone)

    assert len(review(person("ann"))) == 2
    assert list(Study.objects.order_by("pk").values_list("overlap", flat=True)) == [
        2,
        chosen.overlap,
    ]


def test_all_done_is_not_said_while_others_have_work_to_do(team):
    study = import_outputs(grid(1), overlap=2)
    review(team[0])
    assert dealing.remaining(team[0].rater_id) == dealing.Remaining(0, for_others=2, paused=0)

    lifecycle.set_state(study, Study.State.PAUSED)

    assert dealing.remaining(team[1].rater_id) == dealing.Remaining(0, 0, paused=1)
    assert held(team[1]) == []


def test_a_closed_study_keeps_a_first_save_but_takes_no_correction(team):
    study = import_outputs(grid(1))
    [assignment] = held(team[0])
    lifecycle.set_state(study, Study.State.CLOSED)

    save(assignment)
    save(assignment)
    with pytest.raises(BadInput, match="closed"):
        save(assignment, [3] * 5, revision=2)

    assert list(Rating.objects.values_list("scores", "current")) == [([2] * 5, True)]


def test_only_the_named_reviewers_are_dealt_a_narrowed_study(team):
    study = import_outputs(grid(1), overlap=1)
    held(team[1], 2)

    lifecycle.set_reviewers(study, [team[0].rater])

    assert [len(review(someone)) for someone in team[::-1]] == [0, 0, 2]


def test_peoples_imported_ratings_count_toward_the_overlap_and_judges_do_not(team):
    study = import_outputs(grid(1, ["alpha-1"]), overlap=2)
    import_scores(study, "eye", {("c0", "alpha-1"): 2})
    import_scores(study, "ann", {("c0", "alpha-1"): 2}, kind="human")

    assert [len(review(someone)) for someone in team] == [0, 1, 0]


def test_a_repeat_adds_nothing_even_after_a_correction(team):
    import_outputs(grid(1))
    [assignment] = held(team[0])

    for score, revision in [(1, 1), (1, 1), (3, 2), (1, 1), (3, 2), (1, 3)]:
        save(assignment, [score] * 5, revision=revision)

    history = Rating.objects.order_by("revision").values_list("scores__0", "current")
    assert list(history) == [(1, False), (3, False), (1, True)]
    assert Slot.objects.get(pk=assignment.slot_id).answers == 1


@pytest.mark.parametrize("seed", range(4))
def test_the_counters_match_a_recount_after_any_run_of_events(team, seed):
    chance, study = random.Random(seed), import_outputs(grid(6), overlap=2, seed=seed)
    dealt = []
    for _ in range(60):
        dealt += held(chance.choice(team), chance.randint(1, 2))
        event, assignment = chance.random(), chance.choice(dealt)
        if event < 0.6:
            save(assignment, [chance.randint(1, 3)] * 5, revision=chance.randint(1, 2))
        elif event < 0.8:
            dealing.skip(assignment)
        elif event < 0.9:
            lapse_all()
        else:
            lifecycle.set_overlap(study, chance.randint(1, 3))

    def counters():
        study.refresh_from_db()
        return study.outstanding, list(Slot.objects.order_by("pk").values_list("answers", "free"))

    kept = counters()
    recount(study)
    assert kept == counters()


def test_side_by_side_pairs_two_models_of_one_case_on_random_sides(team):
    import_outputs(grid(12, ["a-1", "b-2", "c-3", "d-4"]), kind="votes", overlap=2, seed=1)

    for someone in team:
        review(someone, winner="a")

    votes = list(Vote.objects.select_related("item_a", "item_b"))
    assert len(votes) == 2 * 48
    assert all(v.item_a.case_name == v.item_b.case_name and v.model_a != v.model_b for v in votes)
    assert set(Counter(item for v in votes for item in (v.item_a, v.item_b)).values()) == {4}
    assert 30 < Assignment.objects.filter(swapped=True).count() < 66
    for vote in votes:
        shown = saving.sides(saving.find_assignment(vote.rater_id, vote.token))
        assert shown == [vote.item_a, vote.item_b]


def test_a_skip_can_be_taken_back_until_someone_else_is_dealt_it(team):
    import_outputs(grid(1, ["alpha-1"]), overlap=1)
    ann, [skipped] = team[0].rater_id, held(team[0])

    dealing.skip(skipped)
    dealing.unskip(saving.find_assignment(ann, skipped.token))
    assert (held(team[1]), dealing.hold(ann)) == ([], [skipped.token])

    dealing.skip(skipped)
    held(team[1])
    with pytest.raises(BadInput, match="Someone else"):
        dealing.unskip(saving.find_assignment(ann, skipped.token))


def test_what_nobody_took_can_be_dealt_again_to_whoever_skipped_it(lead):
    import_outputs(grid(1))
    dealing.skip(held(lead)[0])
    review(lead)
    assert dealing.remaining(lead.rater_id).skipped == 1

    dealing.deal_skipped_again(lead.rater_id)

    assert (len(review(lead)), dealing.remaining(lead.rater_id).all_done) == (1, True)
