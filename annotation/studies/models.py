from django.db import models
from django.utils import timezone

from scoring.ratings.models import Item, Population, Rater, Rubric

FIRST_TURN = 0  # Before every block of the random sample.
LOTS = 2**31 - 1  # A prime, so that multiplying by a seat's own number reorders the lots.


class StudyQuerySet(models.QuerySet["Study"]):
    def open_to(self, rater_id: int) -> "StudyQuerySet":
        """Studies that the person may work on: those with no list of reviewers, or naming them."""
        named = Study.reviewers.through.objects.filter(study=models.OuterRef("pk"))
        return self.filter(~models.Exists(named) | models.Exists(named.filter(rater=rater_id)))


class Study(models.Model):
    class Kind(models.TextChoices):
        RATINGS = "ratings", "Scores on a rubric"
        VOTES = "votes", "Side by side"

    class State(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    population = models.OneToOneField(Population, models.CASCADE, primary_key=True)
    name = models.CharField(max_length=200, unique=True)
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.RATINGS)
    state = models.CharField(max_length=8, choices=State, default=State.OPEN)
    seed = models.BigIntegerField()
    overlap = models.PositiveSmallIntegerField()
    overlap_is_default = models.BooleanField(default=False)  # Then it follows the team's size.
    reviewers = models.ManyToManyField(Rater, related_name="+")
    # Every case draws one lot from the seed, and is in the sample if its lot is under this rate.
    # So all waves are sampled at one rate, and no estimate needs weights.
    rate = models.FloatField(default=1)
    gold_percent = models.PositiveSmallIntegerField(default=5)
    training_items = models.PositiveSmallIntegerField(default=0)
    revises = models.ForeignKey("self", models.SET_NULL, null=True, related_name="revisions")
    created_at = models.DateTimeField(default=timezone.now)
    # Counters, kept so that dealing never has to count.
    waves = models.PositiveIntegerField(default=0)
    last_block = models.PositiveIntegerField(default=0)
    size = models.PositiveIntegerField(default=0)
    gold_size = models.PositiveIntegerField(default=0)
    outstanding = models.IntegerField(default=0)  # Answers that it still needs.

    objects = StudyQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    @property
    def rubric(self) -> Rubric:
        return self.population.rubric

    @property
    def is_side_by_side(self) -> bool:
        return self.kind == self.Kind.VOTES

    @property
    def needed(self) -> int:
        return self.size * self.overlap

    @property
    def answered(self) -> int:
        return self.needed - self.outstanding


class Slot(models.Model):
    """An output (or a pair) that people are to review, and how many more it can be dealt to."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="slots")
    item = models.ForeignKey(Item, models.CASCADE, related_name="slots")
    other = models.ForeignKey(Item, models.CASCADE, null=True, related_name="+")
    wave = models.PositiveIntegerField(default=0)
    block = models.PositiveIntegerField(null=True)  # Null outside the random sample.
    turn = models.PositiveIntegerField(default=FIRST_TURN)  # Its block, unless a lead picked it.
    lot = models.BigIntegerField(default=0)
    free = models.SmallIntegerField(default=0)
    answers = models.PositiveSmallIntegerField(default=0)
    reopened = models.BooleanField(default=False)
    gold_scores = models.JSONField(null=True)  # The known answer of a gold item.
    retired = models.BooleanField(default=False)  # Gold no more, so no longer dealt.

    class Meta:
        indexes = [
            models.Index("study", "turn", condition=models.Q(free__gt=0), name="free_slots"),
            models.Index("study", condition=models.Q(gold_scores__isnull=False), name="gold_slots"),
            models.Index("study", condition=models.Q(turn=FIRST_TURN), name="picked_slots"),
        ]


class Seat(models.Model):
    """One reviewer's place in one study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="seats", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="seats")
    cursor = models.PositiveIntegerField(default=FIRST_TURN)  # No earlier turn has work for them.
    dealt = models.PositiveIntegerField(default=0)
    done = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
    set_aside = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint("study", "rater", name="one_seat")]


class Assignment(models.Model):
    class State(models.TextChoices):
        HELD = "held"
        SAVED = "saved"
        SKIPPED = "skipped"
        LAPSED = "lapsed"

    token = models.UUIDField(unique=True)
    slot = models.ForeignKey(Slot, models.CASCADE, related_name="assignments", db_index=False)
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=8, default=State.HELD)
    swapped = models.BooleanField(default=False)  # Whether the slot's item is shown on the right.
    training = models.BooleanField(default=False)
    dealt_at = models.DateTimeField(default=timezone.now)
    lease_until = models.DateTimeField()
    saved_at = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint("slot", "rater", name="dealt_once")]
        indexes = [
            models.Index("rater", condition=models.Q(state="held"), name="held_assignments"),
            models.Index("rater", "saved_at", name="assignments_by_time"),
        ]


class Sighting(models.Model):
    """A person saw this output with its model or scores, so they can't rate it blind any more."""

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="+", db_index=False)
    output = models.ForeignKey("runs.Output", models.CASCADE, related_name="sightings")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint("rater", "output", name="seen_once")]
