"""What is kept and brought up to date must be what a fresh reading gives."""

from datetime import timedelta

import pytest
from django.db.models import F

from annotation.audit import reading, rulings
from annotation.audit.reading import ratings_of
from annotation.studies import cover, lifecycle
from scoring.ratings.models import Rating
from tests.making import grid, held, import_outputs, import_scores, review, save

pytestmark = pytest.mark.django_db


def rows(ratings):
    names = {code: name for name, code in ratings.cases.items()}
    columns = {key: column.tolist() for key, column in ratings.columns.items()}
    columns["case"] = [names[code] for code in columns["case"]]
    return sorted(zip(*columns.values(), strict=True))


def test_kept_ratings_follow_every_kind_of_change(person):
    ann, bob = person("ann"), person("bob")
    study = import_outputs(grid(6), cases=4, overlap=2, seed=1)
    everything = {(item.case_name, item.model): 1 for item in study.population.items.all()}
    [first], [seen] = held(ann), held(bob)
    last = study.slots.filter(assignments=None).first().item_id
    changes = [
        lambda: save(first),
        lambda: save(first, (3, None, 3, 3, 3), revision=2),
        lambda: import_scores(study, "eye", everything),
        lambda: import_scores(study, "eye", {("c0", "alpha-1"): 3}),
        lambda: lifecycle.pick(study, [last]),
        lambda: review(ann),  # Dealing reaches the picked output's block.
        lambda: (cover.uncover(bob.rater_id, [seen.slot.item.output_id]), save(seen)),
        lambda: rulings.set_aside(study, ann.rater, reason="Too quick.", by="lee"),
        lambda: rulings.restore(study, ann.rater, by="lee"),
        lambda: import_outputs(grid(6), cases=6),
    ]
    before = rows(ratings_of(study, details=True))
    for change in changes:
        change()
        study.refresh_from_db()

        updated = rows(ratings_of(study, details=True))
        reading._shelf.cache_clear()

        assert before != updated == rows(ratings_of(study, details=True))
        before = updated


def test_a_rating_in_another_study_leaves_them_kept():
    study, other = import_outputs(grid(1), "one"), import_outputs(grid(1, first=1), "other")
    import_scores(study, "eye", {("c0", "alpha-1"): 1})
    kept = ratings_of(study)

    import_scores(other, "eye", {("c1", "alpha-1"): 1})

    assert ratings_of(study) is kept


def test_ratings_are_read_afresh_when_a_restored_backup_has_others_under_their_ids():
    study = import_outputs(grid(1))
    import_scores(study, "eye", {("c0", "alpha-1"): 1})
    ratings_of(study)

    Rating.objects.update(scores=[3] * 5, created_at=F("created_at") + timedelta(days=1))
    import_scores(study, "eye", {("c0", "beta-2"): 2})

    assert sorted(ratings_of(study)["table"][:, 0]) == [2, 3]
