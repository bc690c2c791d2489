"""What to do about a dimension, in a sentence that claims no more than the intervals support."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from scoring.stats.estimates import Estimate
from scoring.stats.verdicts import Decision, MoreRatings, Verdict

Levels = tuple[int, int]


class Action(StrEnum):
    USE_JUDGE = "use_judge"
    MEND_RUBRIC = "mend_rubric"
    MEND_JUDGE = "mend_judge"
    MORE_RATINGS = "more_ratings"
    SECOND_PERSON = "second_person"
    ADD_JUDGE = "add_judge"  # People agree, and there is no judge to hold against them.


@dataclass(frozen=True)
class Diagnosis:
    """The next step, and the sentence that gives its reason."""

    action: Action
    sentence: str
    levels: Levels | None = None  # With MEND_RUBRIC: the two that people confuse most.
    more: MoreRatings | None = None  # With MORE_RATINGS: how many.

    def as_json(self) -> dict[str, Any]:
        levels = self.levels and list(self.levels)
        return {"action": self.action.value, "sentence": self.sentence, "levels": levels}


def diagnose_people(people: Decision | None, confused: Levels | None) -> Diagnosis:
    """`people` is None when no two people share an output."""
    if people is None:
        sentence = "No output has two people's scores, so get a second person to rate."
        return Diagnosis(Action.SECOND_PERSON, sentence)
    if people.verdict is Verdict.AGREES:
        sentence = "People agree with each other, so the rubric is ready for a judge."
        return Diagnosis(Action.ADD_JUDGE, sentence)
    if people.verdict is Verdict.REVISE:
        return _mend_rubric("People disagree with each other", confused)
    if _out_of_reach(people):
        return _mend_rubric("People's agreement is too near the threshold to settle", confused)
    return _get_more("It is not yet clear whether people agree with each other", people)


def diagnose_judge(
    judge: Decision,
    people: Decision | None,
    confused: Levels | None,
    *,
    versus_people: Estimate,
    bias: Estimate,
) -> Diagnosis:
    if judge.verdict is Verdict.AGREES:
        return Diagnosis(Action.USE_JUDGE, "The judge agrees with people: use it.")
    if people and people.verdict is Verdict.REVISE:
        return diagnose_people(people, confused)
    if judge.verdict is Verdict.UNSURE and not _out_of_reach(judge):
        return _get_more("It is not yet clear whether the judge agrees with people", judge)

    missed = judge.verdict is Verdict.REVISE
    finding = "falls short" if missed else "is too near the threshold to settle"
    if people is None:
        sentence = (
            f"The judge {finding}, and only a second person's ratings can show "
            "whether to mend it or the rubric."
        )
        return Diagnosis(Action.SECOND_PERSON, sentence)
    lean = " and is lenient" if bias.above(0) else " and is harsh" if bias.below(0) else ""
    if people.verdict is Verdict.AGREES:
        sentence = f"People agree with each other, but the judge {finding}{lean}: mend the judge."
        return Diagnosis(Action.MEND_JUDGE, sentence)
    if versus_people.below(0):
        sentence = f"The judge agrees with people less than they do with each other{lean}: mend it."
        return Diagnosis(Action.MEND_JUDGE, sentence)
    if _out_of_reach(people):
        return diagnose_people(people, confused)
    doubt = f"The judge {finding}, but it is not yet clear whether people agree with each other"
    return _get_more(doubt, people)


def _out_of_reach(decision: Decision) -> bool:
    """Whether a kappa exists, but no practical number of ratings would settle its verdict."""
    more = decision.more
    return more is not None and more.ratings is None and decision.kappa.value is not None


def _mend_rubric(finding: str, confused: Levels | None) -> Diagnosis:
    where = f", where they most confuse levels {confused[0]} and {confused[1]}" if confused else ""
    return Diagnosis(Action.MEND_RUBRIC, f"{finding}: mend the rubric{where}.", confused)


def _get_more(doubt: str, decision: Decision) -> Diagnosis:
    assert decision.more, "Only an unsure verdict asks for more."
    advice = decision.more.sentence
    sentence = f"{doubt}; {advice[0].lower()}{advice[1:]}"
    return Diagnosis(Action.MORE_RATINGS, sentence, more=decision.more)
