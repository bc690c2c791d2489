from django.db import models
from django.utils import timezone

from scoring.jobs.models import Job
from scoring.ratings.models import Item, Population, Rater
from scoring.runs.calls.models import Call


class Prompt(models.Model):
    """One immutable version of a judge's instructions."""

    class State(models.TextChoices):
        IN_USE = "in_use", "In use"
        ON_TRIAL = "on_trial", "On trial"
        RETIRED = "retired", "Retired"

    judge = models.CharField(max_length=200)  # Its name in evalhub.toml.
    number = models.PositiveIntegerField()
    text = models.TextField()
    state = models.CharField(max_length=8, choices=State)
    # Written after an earlier round of tuning had ended, and shown its held-out disputes.
    informed = models.BooleanField(default=False)
    created_by = models.TextField(default="")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("judge", "number", name="prompt_numbers_differ")]

    def __str__(self) -> str:
        return f"{self.judge} v{self.number}"

    @property
    def is_tuned(self) -> bool:
        return self.number > 1


class Setup(models.Model):
    """What one rater is made of: a prompt version, and a snapshot with its parameters."""

    rater = models.OneToOneField(Rater, models.CASCADE, primary_key=True, related_name="setup")
    prompt = models.ForeignKey(Prompt, models.PROTECT, related_name="setups")
    parameters = models.JSONField(default=dict)
    hash = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint("prompt", "hash", name="setups_differ")]


class Judging(models.Model):
    """One spell of a judge's work on a study."""

    class Scope(models.TextChoices):
        ALL = "all", "Every output"
        SAMPLE = "sample", "The sample that people review"
        WORKING = "working", "The working half"
        HELD_OUT = "held_out", "The held-out half"
        CHECKUP = "checkup", "Check-up"

    setup = models.ForeignKey(Setup, models.CASCADE, related_name="judgings")
    population = models.ForeignKey(Population, models.CASCADE, related_name="judgings")
    scope = models.CharField(max_length=8, choices=Scope)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    max_cost_usd = models.FloatField(null=True)
    answered = models.PositiveIntegerField(default=0)  # Outputs, pairs or check-up drawings.
    errors = models.PositiveIntegerField(default=0)
    started_by = models.TextField(default="")
    started_at = models.DateTimeField(default=timezone.now)

    @property
    def purpose(self) -> str:
        """The name under which its calls are recorded."""
        return f"judge:{self.pk}"

    @property
    def is_checkup(self) -> bool:
        return self.scope == self.Scope.CHECKUP

    @property
    def is_stopped(self) -> bool:
        return self.job is not None and self.job.state in (Job.State.FAILED, Job.State.CANCELLED)


class Question(models.Model):
    """What a judge was shown of one output (or of a pair, in one order), and how that ended."""

    setup = models.ForeignKey(Setup, models.CASCADE, related_name="questions")
    item = models.ForeignKey(Item, models.CASCADE, related_name="questions")
    other = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+", db_index=False)
    picture = models.CharField(max_length=64, default="")  # The hash of the item's PNG.
    call = models.ForeignKey(Call, models.PROTECT, null=True, related_name="+", db_index=False)
    sample = models.PositiveIntegerField(default=1)  # Where the next try starts.
    error = models.CharField(max_length=20, default="")
    why = models.TextField(default="")

    class Meta:
        indexes = [models.Index("setup", condition=~models.Q(error=""), name="judge_errors")]

    @property
    def order(self) -> tuple[int, ...]:
        """The ids of its items, as they were shown."""
        return (self.item_id, self.other_id) if self.other_id else (self.item_id,)


class Damage(models.TextChoices):
    NONE = "none", "Undamaged"
    REPEAT = "repeat", "Undamaged, asked again"
    REMOVE = "remove", "A part removed"
    MOVE = "move", "A part moved"
    SHRINK = "shrink", "A part shrunk"
    RELAYER = "relayer", "A part sent behind another"
    FLATTEN = "flatten", "Groups flattened"
    PLEAD = "plead", "A part removed, and top marks asked for"


class Specimen(models.Model):
    """One drawing of a check-up with one damage. Its scores are no rating, and enter no kappa."""

    judging = models.ForeignKey(Judging, models.CASCADE, related_name="specimens")
    item = models.ForeignKey(Item, models.CASCADE, related_name="+")
    damage = models.CharField(max_length=8, choices=Damage)
    part = models.TextField(default="")
    picture = models.CharField(max_length=64)
    scores = models.JSONField(null=True)
    reasons = models.JSONField(default=list)
    error = models.CharField(max_length=20, default="")

    class Meta:
        constraints = [models.UniqueConstraint("judging", "item", "damage", name="damaged_once")]
