"""What each of the gate's rules found, and the verdict that follows."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from evalhub.decisions.compare.results import CaseFacts

NAMED_CASES = 5
HEADINGS = ("Failed", "Inconclusive", "Unmeasured", "Passed")


class Status(StrEnum):
    """The gravest first."""

    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"
    UNMEASURED = "unmeasured"
    PASS = "pass"


@dataclass(frozen=True)
class Finding:
    rule: str
    subject: str
    status: Status
    sentence: str
    cases: tuple[int, ...] = ()  # The ids of those whose results the sentence tells by name,
    unnamed: str = ""  # and the sentence without their names.

    def as_json(self) -> dict[str, str]:
        about = {"rule": self.rule, "subject": self.subject}
        return about | {"status": self.status.value, "sentence": self.sentence}


@dataclass(frozen=True)
class Outcome:
    candidate: str
    baseline: str
    findings: list[Finding]

    @property
    def verdict(self) -> Status:
        found = {finding.status for finding in self.findings}
        return next((s for s in (Status.FAIL, Status.INCONCLUSIVE) if s in found), Status.PASS)

    def sentences(self, status: Status) -> list[str]:
        return _merged(found for found in self.findings if found.status is status)

    @property
    def reasons(self) -> list[str]:
        """What decided the verdict, and any part of the rubric that it could not take in."""
        blocking = [] if self.verdict is Status.PASS else self.sentences(self.verdict)
        gaps = (f for f in self.findings if f.rule == "cases" and f.status is Status.INCONCLUSIVE)
        unrated = (f for f in self.findings if f.rule == "rubric" and f.status is Status.UNMEASURED)
        return list(dict.fromkeys([*blocking, *_merged(gaps), *_merged(unrated)]))

    @property
    def sections(self) -> list[tuple[str, list[str]]]:
        """Every sentence, under a heading for its status."""
        found = zip(HEADINGS, map(self.sentences, Status), strict=True)
        return [(heading, sentences) for heading, sentences in found if sentences]

    @property
    def headline(self) -> str:
        said = {Status.PASS: "passes the gate", Status.FAIL: "fails the gate"}
        against = f"against {self.baseline}" if self.baseline else "with no baseline"
        return (
            f"{self.candidate} {said.get(self.verdict, 'is inconclusive at the gate')}, {against}"
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict.value,
            "reasons": self.reasons,
            "unmeasured": self.sentences(Status.UNMEASURED),
            "candidate": self.candidate,
            "baseline": self.baseline or None,
            "findings": [finding.as_json() for finding in self.findings],
        }


def _merged(findings: Iterable[Finding]) -> list[str]:
    """Findings that differ in nothing but their subject share one sentence."""
    subjects = defaultdict(list)
    for found in findings:
        subject = found.subject if found.sentence.startswith(f"{found.subject} ") else ""
        subjects[found.sentence.removeprefix(subject)].append(subject)
    return [
        f"Each of {', '.join(names)}{rest}" if names[1:] and all(names) else names[0] + rest
        for rest, names in subjects.items()
    ]


def some(names: Iterable[str]) -> str:
    """The first few names, and how many more there are."""
    ordered = sorted(set(names))
    more = len(ordered) - NAMED_CASES
    return ", ".join(ordered[:NAMED_CASES]) + (f" and {more:,} more" if more > 0 else "")


def some_cases(cases: Iterable[CaseFacts]) -> tuple[str, tuple[int, ...]]:
    """`some` of their names, and the ids of those that it gives."""
    ids = dict(cases)
    return some(ids), tuple(filter(None, map(ids.get, sorted(ids)[:NAMED_CASES])))
