import re
import stat
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import ModuleType

import pytest
from django.http import HttpResponse
from django.test import Client
from django.urls import path
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt

from annotation.studies.models import Assignment
from evalhub.accounts import people, roles
from evalhub.accounts.models import Invitation, Person, Role
from evalhub.pages.access import for_anyone
from evalhub.workspace import secret_key
from scoring.activity.log import entries, record
from scoring.errors import BadInput
from scoring.ratings.models import Rater, Rating
from tests import making
from tests.workspaces import PASSWORD

pytestmark = pytest.mark.django_db


def join(link, name, password=PASSWORD):
    return Client().post(link, {"username": name, "password": password})


def link_on(response):
    return re.search(r'value="http://testserver(/accounts/join/[^"]+)"', response.text)[1]


def test_the_first_link_makes_one_lead_and_only_the_newest_works():
    older, link = people.invite_first_lead(), people.invite_first_lead()

    assert join(older, "eve").status_code == 404
    assert join(link, "lee").status_code == 302
    assert join(link, "eve").status_code == 404
    assert list(Person.objects.values_list("username", "role")) == [("lee", "lead")]
    assert people.invite_first_lead() is None


def test_an_invitation_survives_a_weak_password_and_a_taken_name(as_lead):
    Rater.objects.create(name="Imported")
    link = link_on(as_lead.post("/people/", {"role": "reviewer"}))

    assert "too short" in join(link, "ann", "abc").text
    assert "is taken" in join(link, "LEE").text
    assert "is taken" in join(link, "imported").text
    assert join(link, "ann").status_code == 302
    assert people.find_person("ann").role == "reviewer"
    assert link.split("/")[-2] not in str(list(Invitation.objects.values()))


def test_a_link_that_expired_or_was_withdrawn_adds_nobody(as_lead):
    withdrawn = people.invite("lead", by="lee")
    as_lead.post(f"/people/invitations/{Invitation.objects.get().pk}/withdraw")
    assert join(withdrawn, "eve").status_code == 404

    expired = people.invite("lead", by="lee")
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert join(expired, "eve").status_code == 404


def test_a_password_link_keeps_name_and_role_and_ends_old_sign_ins(as_lead, person, signed_in):
    ann = person("ann")
    old = signed_in(ann)

    join(link_on(as_lead.post("/people/", {"person": ann.pk, "role": "lead"})), "x", "a new secret")

    ann.refresh_from_db()
    assert (ann.username, ann.role) == ("ann", "reviewer")
    assert ann.check_password("a new secret")
    assert old.get("/review/").url.startswith("/accounts/login/")


def test_a_new_password_link_ends_the_one_before_it(person):
    ann = person("ann")

    astray, second = (people.invite("reviewer", by="lee", person=ann) for _ in range(2))

    assert [Client().get(link).status_code for link in (astray, second)] == [404, 200]


def test_processes_that_start_together_share_one_private_secret_key(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        [key] = set(pool.map(secret_key, [tmp_path] * 8))

    assert len(key) == 64
    assert [stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()] == [0o600]


def test_deactivating_keeps_ratings_and_frees_what_was_held(as_lead, person, signed_in):
    ann, bob = person("ann"), person("bob")
    making.import_outputs(making.grid(cases=2), overlap=1)
    making.review(ann, limit=1)
    making.held(ann, 2)
    browser = signed_in(ann)

    as_lead.post(f"/people/{ann.pk}/deactivate")

    assert Rating.objects.filter(rater=ann.rater_id, current=True, set_aside=False).count() == 1
    assert not Assignment.objects.filter(state="held").exists()
    assert len(making.review(bob)) == 3
    assert not Rater.objects.get(name="ann").reviews
    assert not Client().login(username="ann", password=PASSWORD)

    as_lead.post(f"/people/{ann.pk}/reactivate")

    assert Rater.objects.get(name="ann").reviews
    assert Client().login(username="ann", password=PASSWORD)
    assert browser.get("/review/").url.startswith("/accounts/login/")
    assert [e.action for e in entries(by="lee")] == ["reactivated", "deactivated"]


def test_the_last_active_lead_stays(lead, person):
    roles.set_active(person("gone", "lead"), False, by="lee")

    with pytest.raises(BadInput, match="last lead"):
        roles.set_active(lead, False, by="lee")
    with pytest.raises(BadInput, match="last lead"):
        roles.set_role(lead, Role.REVIEWER, by="lee")


def test_a_lead_who_steps_down_keeps_no_way_back(as_lead, person, signed_in):
    ann = person("ann")
    as_ann = signed_in(ann)
    assert as_ann.post(f"/people/{ann.pk}/role", {"role": "lead"}).status_code == 403
    as_lead.post(f"/people/{ann.pk}/role", {"role": "lead"})
    spare = link_on(as_ann.post("/people/", {"role": "lead"}))

    as_lead.post(f"/people/{ann.pk}/role", {"role": "reviewer"})

    assert as_ann.get("/people/").status_code == 403
    assert join(spare, "ann2").status_code == 404


def test_a_lead_can_deactivate_themselves_while_there_is_another(as_lead, lead, person):
    person("kim", "lead")

    response = as_lead.post(f"/people/{lead.pk}/deactivate", follow=True)

    assert response.redirect_chain[-1][0].startswith("/accounts/login/")


def test_the_log_is_filtered_and_shown_as_text(as_lead):
    assert "Nothing has been logged" in as_lead.get("/people/activity/").text
    record("published", "<b>bikes</b>@1", by="kim")
    record("exported", "ratings", by="lee")

    page = as_lead.get("/people/activity/", {"action": "published"}).text

    assert "1 entry matches" in page
    assert "published &lt;b&gt;bikes&lt;/b&gt;@1" in page
    assert "exported ratings" not in page
    assert "0 entries match" in as_lead.get("/people/activity/", {"by": "\0"}).text


def test_commands_change_people_and_the_log_says_so(workspace):
    workspace.run("user", "add", "lee", "--role", "reviewer")
    workspace.run("user", "role", "lee", "lead")

    assert "last lead" in workspace.run("user", "deactivate", "lee", status=2).stderr
    assert workspace.json("user", "list") == [{"name": "lee", "role": "lead", "active": True}]
    [entry] = workspace.json("activity", "--limit", 1)
    assert (entry["action"], entry["subject"]) == ("changed the role of", "lee to lead")


@pytest.mark.parametrize(
    ("limits_own_body", "skips_csrf", "status"),
    [(True, True, 200), (True, False, 413), (False, True, 413)],
)
def test_a_strangers_large_body_reaches_only_a_view_that_limits_it_unread(
    settings, limits_own_body, skips_csrf, status
):
    view = for_anyone(lambda request: HttpResponse())
    view.limits_own_body = limits_own_body
    urls = ModuleType("urls")
    urls.urlpatterns = [path("in", csrf_exempt(view) if skips_csrf else view)]
    settings.ROOT_URLCONF, settings.DATA_UPLOAD_MAX_MEMORY_SIZE = urls, 10

    stranger = Client(enforce_csrf_checks=True, headers={"Accept": "application/json"})

    assert stranger.post("/in", b"x" * 11, "text/plain").status_code == status
