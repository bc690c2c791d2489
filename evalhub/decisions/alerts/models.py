from typing import Any

from django.db import models
from django.utils import timezone


class AlertQuerySet(models.QuerySet["Alert"]):
    def open(self) -> "AlertQuerySet":
        return self.filter(closed_at=None)


class Alert(models.Model):
    """Its sentence leaves the workspace by webhook, so it never quotes a case or a reply."""

    class Kind(models.TextChoices):
        METRIC = "metric"
        LATENCY = "latency"
        ERRORS = "errors"
        KAPPA = "kappa"
        SNAPSHOT = "snapshot"
        ROLLOUT = "rollout"
        SCHEDULE = "schedule"

    kind = models.CharField(max_length=16, choices=Kind)
    key = models.CharField(max_length=64)  # A hash of what it is about, until that ends.
    sentence = models.TextField()
    address = models.TextField()  # The page that shows more.
    created_at = models.DateTimeField(default=timezone.now)
    closed_at = models.DateTimeField(null=True)
    closed_by = models.TextField(default="")  # Empty where the trouble ended by itself.
    # Its way to the webhook.
    send_at = models.DateTimeField(null=True, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    delivered_at = models.DateTimeField(null=True)
    delivery_error = models.TextField(default="")

    objects = AlertQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("key", condition=models.Q(closed_at=None), name="alerted_once")
        ]


class Check(models.Model):
    """A run held against the reference of its series: the same alias, set version and prompt."""

    run = models.OneToOneField("runs.Run", models.CASCADE, primary_key=True, related_name="drift")
    series = models.CharField(max_length=64, db_index=True)
    reference = models.ForeignKey("runs.Run", models.CASCADE, null=True, related_name="+")
    is_reference = models.BooleanField(default=False)  # For the runs that follow.
    answered = models.JSONField(default=list)  # The snapshots that its replies named.
    findings = models.JSONField(default=list)

    @property
    def drifted(self) -> list[dict[str, Any]]:
        return [finding for finding in self.findings if finding["drifted"]]

    @property
    def address(self) -> str:
        return f"/decisions/alerts/runs/{self.pk}/"


class Sighting(models.Model):
    """A snapshot that has answered when an alias asked for one, in production."""

    alias = models.CharField(max_length=200)
    asked = models.CharField(max_length=200)
    answered = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint("alias", "asked", "answered", name="sighted_once")]


class Chore(models.Model):
    """When a piece of recurring work was last queued, and for what state of its input."""

    name = models.CharField(max_length=64, primary_key=True)
    job = models.ForeignKey("jobs.Job", models.SET_NULL, null=True, related_name="+")
    mark = models.TextField(default="")
    queued_at = models.DateTimeField(default=timezone.now)
