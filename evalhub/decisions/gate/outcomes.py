"""What each of the gate's rules found, and the verdict that follows."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

NAMED_CASES = 5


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


@dataclass(frozen=True)
class Outcome:
    candidate: str
    baseline: str
    findings: list[Finding]

    @property
    def verdict(self) -> Status:
        found = {finding.status for finding in self.findings}
        return next((s for s in (Status.FAIL, Status.INCONCLUSIVE) if s in found), Status.PASS)

    def sentences(self, *statuses: Status) -> list[str]:
        return [f.sentence for status in statuses for f in self.findings if f.status is status]

    @property
    def reasons(self) -> list[str]:
        """What stands in the way: nothing, for a pass."""
        return self.sentences(Status.FAIL, Status.INCONCLUSIVE)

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
            "findings": [asdict(f) | {"status": f.status.value} for f in self.findings],
        }


def some(names: Iterable[str]) -> str:
    """The first few names, and how many more there are."""
    ordered = sorted(set(names))
    more = len(ordered) - NAMED_CASES
    return ", ".join(ordered[:NAMED_CASES]) + (f" and {more:,} more" if more > 0 else "")
