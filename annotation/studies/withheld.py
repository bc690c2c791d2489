"""The outputs of a study that a list or a file must not tell of: covered ones, and private ones."""

from dataclasses import dataclass
from functools import cached_property

from annotation.studies.cover import covered_in
from scoring.evalsets.cases import private_cases
from scoring.ratings.models import Item
from scoring.runs.models import Output

VOTE_SUBJECT = ("item_a__output", "item_b__output", "case_name")


@dataclass(frozen=True)
class Withheld:
    study_id: int
    outputs: set[int]
    covered: int  # How many of the study's are.

    def has_vote(self, a: int | None, b: int | None, case_name: str) -> bool:
        """By the vote's VOTE_SUBJECT. An imported one may name its case and no outputs."""
        if a and b:
            return a in self.outputs or b in self.outputs
        return case_name in self._cases

    @cached_property
    def _cases(self) -> set[str]:
        items = Item.objects.filter(population=self.study_id).values_list("output", "case_name")
        return {case for output, case in items if output in self.outputs} if self.outputs else set()


def withheld_in(study_id: int, viewer_id: int | None, *, include_private: bool) -> Withheld:
    outputs = covered_in(viewer_id, study_id) if viewer_id else set()
    covered = len(outputs)
    if not include_private:
        outputs.update(Output.objects.filter(case__in=private_cases()).values_list("pk", flat=True))
    return Withheld(study_id, outputs, covered)
