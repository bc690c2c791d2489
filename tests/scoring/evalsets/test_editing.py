import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from scoring.errors import BadInput
from scoring.evalsets import drafts, editing, tallies, versions
from scoring.evalsets.browsing import Search
from scoring.evalsets.cases import is_private
from scoring.evalsets.drafts import Conflict
from scoring.evalsets.editing import Selection
from tests.making_sets import add, case, contents, draft, logged, published

pytestmark = pytest.mark.django_db


def named(*names):
    return Selection(dict.fromkeys(names))


def found(version, **terms):
    return sorted(Search(**terms).members(version).values_list("name", flat=True))


def test_a_search_needs_every_word_and_tag():
    version = add(
        case("a", prompt="A red FOX, 100%", level="1"),
        case("fox-b", prompt="A red hen", private=True),
        case("c", prompt="A blue fox", regression=[{"check": "exact"}], level="true"),
    )
    assert found(version, words="red fox") == ["a", "fox-b"]
    assert found(version, words="%") == found(version, tags={"level": "1"}) == ["a"]
    assert found(version, tags={"level": None}) == found(version, only="private") == ["fox-b"]
    assert found(version, tags={"level": "true"}) == found(version, only="regression") == ["c"]


@pytest.mark.parametrize("key", ["1", "a.b", 'say "hi"', "größe", "a__b", "$[0]", "%s", "a\\b"])
def test_any_key_can_be_searched_and_counted(key):
    version = add(case("a", **{key: "x", "task": "t"}), case("b", **{key: "", "task": "t"}))
    assert found(version, tags={key: "x"}) == ["a"]
    assert tallies.by_tags(version, [key]) == {("x",): 1, (None,): 1}


def test_an_edit_makes_another_case_under_the_same_name_and_address():
    before = add("a").members.get()
    after = editing.edit_case("qa", "a", prompt=" New?\r\n", expect='{"number": 3}', by="lee")
    assert (after.pk, after.case.prompt, after.case.expect) == (before.pk, "New?", {"number": 3})
    assert before.case.prompt == "Is a so?"


@pytest.mark.parametrize(
    "edit", [{"prompt": " "}, {"expect": "{"}, {"expect": {"nope": 1}}, {"tags": [1]}]
)
def test_a_bad_edit_is_refused_and_opens_no_draft(edit):
    version = published("a")
    with pytest.raises(BadInput):
        editing.edit_case("qa", "a", by="lee", **edit)
    assert versions.newest(version.eval_set) == version


@pytest.mark.django_db(transaction=True)
def test_of_leads_who_save_one_case_at_once_just_one_succeeds():
    seen = editing.stamp(published("a").members.get())

    def save(prompt):
        try:
            return editing.edit_case("qa", "a", prompt=prompt, seen=seen, by="lee").case.prompt
        except Conflict:
            return None
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as leads:
        saved = list(filter(None, leads.map(save, "wxyz")))
    assert saved == [contents(draft())["a"]["prompt"]]


def test_edits_to_different_cases_do_not_conflict():
    stamps = {m.name: editing.stamp(m) for m in published("a", "b").members.all()}
    for name, seen in stamps.items():
        editing.edit_case("qa", name, prompt=f"New {name}", seen=seen, by="lee")
    assert [row["prompt"] for row in contents(draft()).values()] == ["New a", "New b"]


def test_a_bulk_edit_on_a_stale_view_changes_nothing():
    version = add("a", "b")
    ticked = Selection({m.name: editing.stamp(m) for m in version.members.all()})
    everything = Selection(search=Search(), seen=version.stamp)
    editing.tag("qa", named("b"), {"topic": "theirs"}, by="kim")
    for selection in (ticked, everything):
        with pytest.raises(Conflict):
            editing.tag("qa", selection, {"topic": "mine"}, by="lee")
    with pytest.raises(Conflict):
        drafts.publish("qa", by="lee", seen=everything.seen)
    assert [row["tags"] for row in contents(draft()).values()] == [{}, {"topic": "theirs"}]


def test_editing_or_retiring_a_private_case_releases_nothing():
    old = list(add(case("a", private=True), case("b", private=True)).members.all())
    new = editing.edit_case("qa", "a", prompt="New?", by="lee")
    editing.retire("qa", named("b"), by="lee")
    assert all(is_private(member.case_id) for member in [*old, new])
    assert add("b", to="other").members.get().private


def test_only_an_unpublished_secret_can_be_taken_back_and_that_is_logged():
    published(case("a", private=True))
    slip = add(case("b", private=True)).members.get(name="b")
    with pytest.raises(BadInput, match="private in qa@1"):
        editing.make_public("qa", named("a", "b"), by="lee")
    assert is_private(slip.case_id)
    editing.make_public("qa", named("b"), by="lee")
    assert not is_private(slip.case_id)
    assert logged("released private cases") == [
        ("lee", "1 case in qa@draft, by making them public")
    ]


def test_holding_back_takes_half_of_each_cell():
    add(*(case(f"c{n}", difficulty="easy" if n < 30 else "hard") for n in range(40)))
    editing.hold_back_half("qa", by="lee", seed=3)
    private = [row["tags"]["difficulty"] for row in contents(draft()).values() if row["private"]]
    assert Counter(private) == {"easy": 15, "hard": 5}


def test_kept_counts_and_differences_agree_with_the_members_after_any_edits():
    chance = random.Random(5)
    base = published(*(case(f"c{n}", task="a") for n in range(8)))
    for _ in range(50):
        name, value = f"c{chance.randrange(12)}", chance.choice(["a", "b", None])
        version = add(name)
        match chance.randrange(3):
            case 0:
                editing.tag("qa", named(name), {chance.choice(["task", "own"]): value}, by="lee")
            case 1:
                editing.retire("qa", named(name), by="lee")
            case 2:
                add(case(name, prompt=value, origin=chance.choice(["generated", "imported"])))
        old, rows = contents(base), contents(version)
        pairs = Counter((row["tags"].get("task"), row["tags"].get("own")) for row in rows.values())
        assert tallies.by_tags(version, ["task", "own"]) == pairs
        assert tallies.makeup(version) == Counter(
            (r["origin"], False, False) for r in rows.values()
        )
        differing = [name for name in sorted(old | rows) if old.get(name) != rows.get(name)]
        assert sorted(versions.changed_names(base, version)) == differing


def test_a_write_straight_to_a_member_is_counted_and_kept_private_too():
    base = published("a")
    member = add("b").members.get(name="a")
    draft().members.filter(name="a").update(private=True)
    assert is_private(member.case_id)
    assert tallies.makeup(draft())["imported", True, False] == 1
    assert list(versions.changed_names(base, draft())) == ["a", "b"]
