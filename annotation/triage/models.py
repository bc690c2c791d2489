from django.db import models
from django.utils import timezone

from scoring.evalsets.models import Case, Version
from scoring.ratings.models import Population
from scoring.runs.checks import check_title
from scoring.runs.models import Output


class Failure(models.Model):
    class State(models.TextChoices):
        OPEN = "open"
        PROMOTED = "promoted"
        DISMISSED = "dismissed"

    output = models.OneToOneField(Output, models.CASCADE, related_name="failure")
    case = models.ForeignKey(Case, models.PROTECT, related_name="failures", db_index=False)
    state = models.CharField(max_length=10, default=State.OPEN)
    suspected = models.BooleanField(default=False)  # Only a judge says that it fails.
    dismissed_for = models.JSONField(default=list)  # Any other reason reopens it.
    note = models.TextField(default="")
    decided_by = models.TextField(default="")
    decided_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index("state", "suspected", "case", name="queue_order"),
            models.Index("case", name="failures_by_case"),
        ]


class Reason(models.Model):
    class Kind(models.TextChoices):
        CHECK = "check"
        FLAG = "flag"
        LOWEST = "lowest"
        SUSPECTED = "suspected"

    failure = models.ForeignKey(Failure, models.CASCADE, related_name="reasons")
    population = models.ForeignKey(Population, models.CASCADE, null=True, db_index=False)
    kind = models.CharField(max_length=10)
    subject = models.TextField(default="")  # The check, or the dimension.
    detail = models.TextField(default="")
    passing_level = models.IntegerField(null=True)

    def __str__(self) -> str:
        return reason_title(self.kind, self.subject)

    @property
    def short(self) -> str:
        title = str(self) if self.kind in (self.Kind.CHECK, self.Kind.FLAG) else self.subject
        return title[0].upper() + title[1:]


def reason_title(kind: str, subject: str) -> str:
    if kind == Reason.Kind.CHECK:
        return check_title(subject)
    if kind == Reason.Kind.FLAG:
        return "flagged"
    return f"{'lowest level' if kind == Reason.Kind.LOWEST else 'suspected'} on {subject}"


class Promotion(models.Model):
    """How a failure's case came into a version, with all that is needed to undo it."""

    failure = models.OneToOneField(Failure, models.PROTECT, related_name="promotion")
    version = models.ForeignKey(Version, models.PROTECT, related_name="promotions")
    name = models.TextField()  # The member's.
    case = models.ForeignKey(Case, models.PROTECT, related_name="+")  # The member's, afterwards.
    edits = models.JSONField(default=dict)
    targets = models.JSONField()  # What it adds to the member's `regression`.
    before = models.JSONField(null=True)  # The member before the draft's first promotion of it.
    lineage = models.JSONField()  # The reasons and ratings as they stood.
    created_at = models.DateTimeField(default=timezone.now)
