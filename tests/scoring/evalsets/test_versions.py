import pytest

from scoring.db import exclusive
from scoring.errors import BadInput
from scoring.evalsets import drafts, editing, versions
from scoring.evalsets.models import Case, Member, Version
from scoring.evalsets.writing import write_members
from tests.making_sets import add, answer, case, contents, draft, published

pytestmark = pytest.mark.django_db


def test_a_draft_starts_from_the_newest_version_and_leaves_it_alone():
    first = published("a", "b")
    second = published(case("b", prompt="Another?"), "c")

    assert (first.number, second.number) == (1, 2)
    assert [row["prompt"] for row in contents(first).values()] == ["Is a so?", "Is b so?"]
    assert [row["prompt"] for row in contents(second).values()] == [
        "Is a so?",
        "Another?",
        "Is c so?",
    ]


def test_adding_counts_what_is_new_changed_and_known():
    add("a", "b")
    done = drafts.add_cases([case("a"), case("b", topic="x"), case("c")], set_name="qa")
    assert (done.added, done.changed, done.unchanged) == (1, 1, 1)


def test_a_silent_file_takes_away_no_tag_privacy_or_regression():
    add(case("a", private=True, regression=[{"check": "exact"}], topic="x"))
    row = contents(add("a"))["a"]
    assert (row["private"], row["tags"], row["regression"]) == (
        True,
        {"topic": "x"},
        [{"check": "exact"}],
    )


def test_the_hash_ignores_order_and_the_sets_name():
    assert published("a", "b").hash == published("b", "a", to="other").hash


@pytest.mark.parametrize(
    "change",
    [
        {"prompt": "Other?"},
        {"topic": "x"},
        {"private": True},
        {"origin": "generated"},
        {"regression": [{"check": "exact"}]},
    ],
)
def test_the_hash_follows_everything_that_a_version_says(change):
    assert published("a").hash != published(case("a", **change), to="other").hash


def test_an_unchanged_or_empty_draft_is_not_published():
    published("a")
    with pytest.raises(BadInput, match="same as qa@1"):
        drafts.publish("qa", by="lee")
    editing.retire("qa", editing.Selection({"a": None}), by="lee")
    with pytest.raises(BadInput, match="no cases"):
        drafts.publish("qa", by="lee")


def test_a_diff_names_each_change_between_any_two_versions():
    first = published("a", "b", "c", "d")
    second = published(case("b", prompt="Other?"), case("d", topic="x"))
    editing.retire("qa", editing.Selection({"c": None}), by="lee")
    editing.tag("qa", editing.Selection({"d": None}), {"topic": None}, by="lee")
    last = add("e")

    def told(old, new):
        return {change.name: change.what for change in versions.diff(old, new)}

    assert told(first, second) == {"b": "changed prompt", "d": "changed tags"}
    assert told(first, last) == {"b": "changed prompt", "c": "removed", "e": "added"}
    assert told(last, second) == {"c": "added", "d": "changed tags", "e": "removed"}
    assert told(published("a", to="other"), first) == dict.fromkeys("bcd", "added")
    assert told(first, first) == {}


def moved(member, version):
    member.version = version
    member.save()


def changed(row, **fields):
    vars(row).update(fields)
    return row


WRITES = {
    "save": lambda v, m, d: changed(m, private=True).save(),
    "delete": lambda v, m, d: m.delete(),
    "update": lambda v, m, d: v.members.update(tags={"a": "b"}),
    "delete all": lambda v, m, d: Member.objects.all().delete(),
    "create": lambda v, m, d: v.members.create(case=m.case, name="new"),
    "bulk create": lambda v, m, d: Member.objects.bulk_create(
        [Member(version=v, case=m.case, name="new")]
    ),
    "bulk update": lambda v, m, d: Member.objects.bulk_update([changed(m, name="z")], ["name"]),
    "move out": lambda v, m, d: moved(m, d),
    "move in": lambda v, m, d: d.members.filter(name="b").update(version=v),
    "write": lambda v, m, d: write_members(changed(v, number=None), {"a": None}),
    "unpublish": lambda v, m, d: changed(v, number=None).save(),
    "rehash": lambda v, m, d: Version.objects.update(hash="x"),
    "save its case": lambda v, m, d: changed(m.case, prompt="x").save(),
    "update its case": lambda v, m, d: Case.objects.update(prompt="x"),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_no_path_changes_a_published_version(write):
    version = published("a")
    later = add("b")
    with pytest.raises(BadInput), exclusive():
        write(version, version.members.get(), later)
    version = versions.find_version("qa@1")
    assert versions.content_hash(version) == version.hash
    assert contents(version)["a"]["prompt"] == "Is a so?"


def test_discarding_a_draft_goes_back_unless_it_has_been_run():
    first = published("a")
    add("b")
    assert drafts.discard_draft("qa", by="lee") == versions.newest(first.eval_set) == first
    add("c")
    answer("m", {"c": ["yes"]}, to="qa@draft")
    with pytest.raises(BadInput, match="has runs"):
        drafts.discard_draft("qa", by="lee")
    assert list(contents(draft())) == ["a", "c"]
