"""Short ways to make sets of text cases, and outputs on them."""

from annotation.studies.lifecycle import set_state
from annotation.studies.models import Study
from scoring.activity.models import Entry
from scoring.evalsets import drafts, versions
from scoring.formats.cases import CaseRow
from tests.making import import_outputs


def case(name, *, private=False, origin=None, regression=(), prompt=None, **tags):
    """A text case that the reply "yes" passes."""
    content = (prompt or f"Is {name} so?", "text", {"exact": "yes"})
    return CaseRow(2, name, *content, tags, private, origin, list(regression))


def add(*cases, to="qa"):
    return drafts.add_cases(
        [case(c) if isinstance(c, str) else c for c in cases], set_name=to
    ).draft


def published(*cases, to="qa"):
    add(*cases, to=to)
    return drafts.publish(to, by="lee")


def draft(name="qa"):
    return versions.find_version(f"{name}@draft")


def contents(version):
    return {row["case"]: row for row in versions.case_rows(version, include_private=True)}


def answer(model, replies, to="qa"):
    """`replies` has each case's samples. The study is closed, so nothing stays covered."""
    rows = [
        {"case": name, "prompt": f"Is {name} so?", "model": model, "output": reply}
        | {"kind": "text", "expect": {"exact": "yes"}}
        for name, samples in replies.items()
        for reply in samples
    ]
    study = import_outputs(rows, study=f"study {Study.objects.count()}", set_name=to)
    set_state(study, "closed")
    return study


def logged(action):
    return list(Entry.objects.filter(action=action).order_by("pk").values_list("by", "subject"))
