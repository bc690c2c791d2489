from datetime import datetime, timedelta

from django.db import models
from django.utils import timezone

CONTROL, CANDIDATE = "control", "candidate"


class Rollout(models.Model):
    """A candidate against what an alias means now. Both are kept as `aliases.Target`s."""

    class State(models.TextChoices):
        RUNNING = "running"
        SHIPPED = "shipped"
        ROLLED_BACK = "rolled_back", "Rolled back"

    alias = models.CharField(max_length=200)
    run = models.ForeignKey("runs.Run", models.PROTECT, related_name="rollouts")
    control = models.JSONField()
    candidate = models.JSONField()
    override = models.TextField(default="")  # Why it started without a passed gate.
    salt = models.CharField(max_length=32)
    steps = models.JSONField()  # The candidate's percentage of users at each.
    step_users = models.PositiveIntegerField()
    step_hours = models.FloatField()
    guardrails = models.JSONField()
    automatic = models.BooleanField(default=True)  # Ramps and ships by itself.
    state = models.CharField(max_length=16, choices=State, default=State.RUNNING)
    step = models.PositiveIntegerField(default=0)
    step_began_at = models.DateTimeField(default=timezone.now)
    reviewed_at = models.DateTimeField(default=timezone.now)
    outcome = models.TextField(default="")  # Why it ended.
    created_at = models.DateTimeField(default=timezone.now)
    # Counters, kept so that a review after every batch of events never has to count.
    control_users = models.PositiveIntegerField(default=0)
    candidate_users = models.PositiveIntegerField(default=0)
    users_before_step = models.PositiveIntegerField(default=0)
    misassigned = models.PositiveIntegerField(default=0)  # Events that named the wrong arm.

    class Meta:
        constraints = [
            models.UniqueConstraint(
                "alias", condition=models.Q(state="running"), name="one_rollout_an_alias"
            )
        ]

    def __str__(self) -> str:
        return f"{self.candidate['snapshot']} for “{self.alias}”"

    @property
    def is_running(self) -> bool:
        return self.state == self.State.RUNNING

    @property
    def percent(self) -> float:
        return self.steps[self.step]

    @property
    def is_at_last_step(self) -> bool:
        return self.step == len(self.steps) - 1

    @property
    def step_ends_at(self) -> datetime:
        return self.step_began_at + timedelta(hours=self.step_hours)

    @property
    def address(self) -> str:
        return f"/decisions/rollouts/{self.pk}/"

    @property
    def sentence(self) -> str:
        if self.is_running:
            step = f"step {self.step + 1} of {len(self.steps)}"
            return f"Answers {self.percent:g}% of the users of “{self.alias}”, at {step}."
        if self.state == self.State.SHIPPED:
            return f"Shipped as “{self.alias}”. {self.outcome}"
        return f"Rolled back from “{self.alias}”. {self.outcome}"


class Note(models.Model):
    """A line of a rollout's history."""

    rollout = models.ForeignKey(Rollout, models.CASCADE, related_name="notes")
    text = models.TextField()
    by = models.TextField()
    at = models.DateTimeField(default=timezone.now)


class Event(models.Model):
    """What an application reported of one request. A misassigned event has no arm."""

    rollout = models.ForeignKey(Rollout, models.CASCADE, related_name="events", db_index=False)
    key = models.CharField(max_length=32)  # A hash of the application's id for it.
    user = models.CharField(max_length=32)  # A salted hash.
    arm = models.CharField(max_length=16)
    metrics = models.JSONField()
    received_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("rollout", "key", name="reported_once")]


class Participant(models.Model):
    rollout = models.ForeignKey(Rollout, models.CASCADE, related_name="users", db_index=False)
    user = models.CharField(max_length=32)
    tallies = models.JSONField()  # For each metric: the sum of the user's values, and their count.

    class Meta:
        constraints = [models.UniqueConstraint("rollout", "user", name="takes_part_once")]


class Sums(models.Model):
    """Of users' means, for one metric in one arm: all that the tests need."""

    rollout = models.ForeignKey(Rollout, models.CASCADE, related_name="sums", db_index=False)
    metric = models.CharField(max_length=64)
    arm = models.CharField(max_length=16)
    users = models.PositiveIntegerField(default=0)
    total = models.FloatField(default=0)
    squares = models.FloatField(default=0)
    is_rate = models.BooleanField(default=True)  # Every value so far lay from 0 to 1.

    class Meta:
        constraints = [models.UniqueConstraint("rollout", "metric", "arm", name="summed_once")]


class Move(models.Model):
    """An alias's new meaning in production. The newest one outranks evalhub.toml."""

    alias = models.CharField(max_length=200, db_index=True)
    before = models.JSONField()
    after = models.JSONField()
    why = models.TextField()
    by = models.TextField()
    at = models.DateTimeField(default=timezone.now)
