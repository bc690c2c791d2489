from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Result:
    passed: bool
    why: str


class Undecided(Exception):
    """A check can't reach a verdict, so it fails. The text says why."""
