from django.db import models
from django.utils import timezone


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    work = models.TextField()  # The dotted name of a function of (progress, **arguments).
    arguments = models.JSONField(default=dict)
    background = models.BooleanField(default=False)  # Nobody waits for it, so it goes last.
    state = models.CharField(max_length=16, default=State.QUEUED, db_index=True)
    progress = models.FloatField(default=0)
    attempts = models.PositiveIntegerField(default=0)
    holder = models.CharField(max_length=16, default="")  # See leases.py.
    lease_until = models.DateTimeField(null=True)
    result = models.JSONField(default=dict)
    error = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def is_active(self) -> bool:
        return self.state in (self.State.QUEUED, self.State.RUNNING)
