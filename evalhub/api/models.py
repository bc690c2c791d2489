from django.db import models
from django.utils import timezone

from evalhub.accounts.models import Person


class Scope(models.TextChoices):
    """What a token may do. No scope implies another."""

    READ = "read", "Read and export studies, ratings, audits, failures, sets, runs and rollouts"
    WRITE = "write", "Import, and change studies, failures and sets"
    RUN = "run", "Start runs and judges, which call models and cost money"
    RELEASE = "release", "Gate runs, pin baselines and steer rollouts"
    PRIVATE = "private", "Ask for private cases, which is logged"
    REVIEW = "review", "Review blind, and read one's own ratings"
    APP = "app", "For applications: resolve aliases and report events"
    METRICS = "metrics", "Read the Prometheus metrics"


class Token(models.Model):
    """Acts as its person, within its scopes. Only a hash of its secret is kept."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="+")
    name = models.TextField()
    scopes = models.JSONField()
    secret_hash = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)  # Of the secret, so that people can tell which it is.
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
    used_on = models.DateField(null=True)  # A day, so that reading seldom writes.

    def __str__(self) -> str:
        return f"“{self.name}” of {self.person.username}"

    @property
    def state(self) -> str:
        if self.revoked_at:
            return "revoked"
        if self.expires_at and self.expires_at <= timezone.now():
            return "expired"
        return "active" if self.person.is_active else "deactivated"

    def allows(self, scope: str) -> bool:
        """The role counts as it is now, not as it was when the token was made."""
        return scope in self.scopes and (self.person.is_lead or scope == Scope.REVIEW)
