from django.db import models
from django.utils import timezone

from scoring.runs.models import Run


class GateResult(models.Model):
    """What the gate said of a run at one time. Gating it again adds another."""

    class Verdict(models.TextChoices):
        PASS = "pass"
        FAIL = "fail"
        INCONCLUSIVE = "inconclusive"

    run = models.ForeignKey(Run, models.PROTECT, related_name="gate_results")
    baseline = models.TextField(default="")  # Its name; empty if there was none.
    verdict = models.CharField(max_length=12, choices=Verdict)
    reasons = models.JSONField(default=list)
    findings = models.JSONField(default=list)  # Every rule's outcome, the passed ones too.
    by = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)


class Pin(models.Model):
    """A run pinned as a baseline. A name means its newest pin, and the others are its history."""

    name = models.CharField(max_length=200, db_index=True)
    run = models.ForeignKey(Run, models.PROTECT, related_name="pins")
    by = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
