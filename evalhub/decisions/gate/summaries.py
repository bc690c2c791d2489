"""An outcome for CI: as JUnit XML, and as Markdown."""

import re
from collections import Counter
from xml.etree import ElementTree

from evalhub.decisions.gate.outcomes import Outcome, Status

JUNIT_TAGS = {Status.FAIL: "failure", Status.INCONCLUSIVE: "error", Status.UNMEASURED: "skipped"}


def junit(outcome: Outcome) -> str:
    """A test for each finding. An inconclusive one is an error, so that no viewer shows green."""
    found = Counter(finding.status for finding in outcome.findings)
    counts = {
        "tests": str(found.total()),
        "failures": str(found[Status.FAIL]),
        "errors": str(found[Status.INCONCLUSIVE]),
    }
    root = ElementTree.Element("testsuites", counts, name="evalhub")
    name, skipped = _printable(f"gate {outcome.candidate}"), str(found[Status.UNMEASURED])
    suite = ElementTree.SubElement(root, "testsuite", counts, name=name, skipped=skipped)
    for finding in outcome.findings:
        names = {"classname": f"gate.{finding.rule}", "name": _printable(finding.subject)}
        test, sentence = (
            ElementTree.SubElement(suite, "testcase", names),
            _printable(finding.sentence),
        )
        if tag := JUNIT_TAGS.get(finding.status):
            ElementTree.SubElement(test, tag, message=sentence).text = sentence
        else:
            ElementTree.SubElement(test, "system-out").text = sentence
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def markdown(outcome: Outcome) -> str:
    lines = [f"## {_literal(outcome.headline)}"]
    for heading, sentences in outcome.sections:
        lines += ["", f"### {heading}", "", *(f"- {_literal(each)}" for each in sentences)]
    return "\n".join(lines) + "\n"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else "\ufffd" for c in text)


def _literal(text: str) -> str:
    """Names come from files, so they must not turn into links, pictures, tags or formulas."""
    return re.sub(
        r"[\\`*\[\]<>&~|#$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)", r"\\\g<0>", _printable(text)
    )
