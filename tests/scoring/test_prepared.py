import uuid
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from annotation.studies.models import Assignment
from scoring.prepared import prepared
from tests.making import grid, held, import_outputs


def leases(token, before, rater_ids):
    found = Assignment.objects.filter(token=token, lease_until__lt=before, rater__id__in=rater_ids)
    return found.values_list("token", "lease_until", "slot__item__output__tags", "training")


def test_a_prepared_query_gives_what_the_queryset_gives_for_each_call(person):
    ann, bob = person("ann"), person("bob")
    import_outputs([row | {"tags": {"a": "b"}} for row in grid()])
    [ours], [theirs] = held(ann), held(bob)
    later, now = timezone.now() + timedelta(days=1), timezone.now()
    calls = [
        (ours.token, later, [ann.rater_id]),
        (theirs.token, later, [ann.rater_id]),
        (theirs.token, later, [ann.rater_id, bob.rater_id]),
        (ours.token, now, [ann.rater_id]),
        (uuid.uuid4(), later, [ann.rater_id]),
        (ours.token, later, [ann.rater_id, 998, 999]),
        (ours.token, later, []),
    ]
    quick = prepared(leases)

    results = [quick(*call) for call in calls]

    assert results == [list(leases(*call)) for call in calls]
    assert [len(rows) for rows in results] == [1, 0, 1, 0, 0, 1, 0]


def test_a_prepared_query_gives_models_with_their_relations_and_annotations(person):
    import_outputs(grid())
    [ours] = held(person("ann"))

    def dealt(token):
        found = Assignment.objects.filter(token=token, state="held", slot__free__gte=0)
        return found.select_related("slot__item").annotate(odd=F("slot__lot") % 2)

    def described(rows):
        return [(a.lease_until, a.token, a.odd, a.slot.reopened, a.slot.item.name) for a in rows]

    assert described(prepared(dealt)(ours.token)) == described(dealt(ours.token)) != []
