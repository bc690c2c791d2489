"""What a lead's token is kept from: private cases, and outputs that are covered for its person."""

from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from ninja import Field, Schema

from annotation.studies import cover
from evalhub.api import tokens
from evalhub.api.access import Request, actor
from evalhub.api.models import Scope
from scoring.evalsets.cases import private_among, private_cases
from scoring.evalsets.exporting import record_release
from scoring.runs.models import Output


class Privacy(Schema):
    include_private: bool = Field(False, description="Takes the scope `private`, and is logged.")

    def asked(self, request: Request) -> bool:
        if self.include_private:
            tokens.require(request.auth, Scope.PRIVATE)
        return self.include_private

    def allowed(self, request: Request, rows: QuerySet[Any]) -> QuerySet[Any]:
        return rows if self.asked(request) else rows.exclude(case__in=private_cases())

    def log(self, request: Request, case_ids: Iterable[int | None]) -> None:
        """Call it with the cases that the answer tells of."""
        if self.include_private and (private := private_among(set(filter(None, case_ids)))):
            record_release(request.path, len(private), by=actor(request))


def covered(request: Request) -> QuerySet[Output]:
    return cover.covered_outputs(request.auth.person.rater_id)


def show(request: Request, output_ids: Iterable[int | None]) -> set[int]:
    """Which of the outputs stay covered. The others count as seen, as on a page."""
    return cover.show(request.auth.person.rater_id, filter(None, output_ids))
