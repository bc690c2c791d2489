import json
from functools import lru_cache

from django.db import models
from django.utils import timezone

from scoring.formats.rubrics import Dimension, Level, RubricSpec
from scoring.runs.models import Output


class Rubric(models.Model):
    """One immutable version of a rubric."""

    name = models.CharField(max_length=250)
    number = models.PositiveIntegerField()
    definition = models.TextField()  # JSON, kept as text so that reading it can be cached.
    inferred = models.BooleanField(default=False)  # Made up from ratings that stand alone.
    created_at = models.DateTimeField(default=timezone.now)
    created_by = models.TextField(default="")

    class Meta:
        constraints = [models.UniqueConstraint("name", "number", name="rubric_numbers_differ")]

    def __str__(self) -> str:
        return f"{self.name} v{self.number}"

    @property
    def spec(self) -> RubricSpec:
        return read_definition(self.definition)


@lru_cache(maxsize=64)
def read_definition(definition: str) -> RubricSpec:
    data = json.loads(definition)
    dimensions = tuple(
        Dimension(**dimension | {"levels": tuple(Level(**level) for level in dimension["levels"])})
        for dimension in data["dimensions"]
    )
    return RubricSpec(**data | {"dimensions": dimensions})


class Rater(models.Model):
    name = models.CharField(max_length=200, unique=True)
    is_judge = models.BooleanField(default=False)
    reviews = models.BooleanField(default=False)  # Has an account, so work can be dealt to them.
    snapshot = models.TextField(default="")  # A judge's model, where evalhub ran it.

    def __str__(self) -> str:
        return self.name

    @property
    def kind(self) -> str:
        return "judge" if self.is_judge else "human"


class Population(models.Model):
    """The items of one study, all rated under one version of one rubric."""

    rubric = models.ForeignKey(Rubric, models.PROTECT, related_name="populations")


class Item(models.Model):
    """Something to rate: an output, or only its name where ratings stand alone."""

    population = models.ForeignKey(Population, models.CASCADE, related_name="items")
    output = models.ForeignKey(Output, models.PROTECT, null=True, related_name="items")
    name = models.TextField()
    case_name = models.TextField()
    model = models.TextField()
    gold = models.BooleanField(default=False)  # A guest with a known answer, outside the sample.


def newest_item() -> int | None:
    """Its id. Items are only ever added, so what is kept under it follows every study's."""
    return Item.objects.aggregate(newest=models.Max("pk"))["newest"]


class Drawn(models.TextChoices):
    RANDOM = "random"
    PICKED = "picked"
    GOLD = "gold"


class Answer(models.Model):
    """What ratings and votes share. A correction adds a revision; none is ever overwritten."""

    rater = models.ForeignKey(Rater, models.PROTECT, related_name="%(class)ss", db_index=False)
    comment = models.TextField(default="")
    blind = models.BooleanField(default=True)
    revision = models.PositiveIntegerField(default=1)
    current = models.BooleanField(default=True)  # The newest revision.
    audited = models.BooleanField(default=True)  # The newest blind revision.
    set_aside = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class Rating(Answer):
    item = models.ForeignKey(Item, models.PROTECT, related_name="ratings", db_index=False)
    scores = models.JSONField()  # In the rubric's order; null is "can't tell".
    reasons = models.JSONField(default=list)  # A comment for each dimension, where they differ.
    flagged = models.BooleanField(default=False)
    drawn = models.CharField(max_length=8, default=Drawn.RANDOM)

    class Meta:
        constraints = [models.UniqueConstraint("item", "rater", "revision", name="rated_once")]


class Vote(Answer):
    """Sides are as the rater saw them. An imported vote may name models and no outputs."""

    population = models.ForeignKey(Population, models.CASCADE, related_name="votes")
    case_name = models.TextField()
    model_a = models.TextField()
    model_b = models.TextField()
    item_a = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+", db_index=False)
    item_b = models.ForeignKey(Item, models.PROTECT, null=True, related_name="+", db_index=False)
    winner = models.CharField(max_length=3)
    token = models.UUIDField(null=True)  # Its assignment's, which ties revisions together.
    source = models.CharField(max_length=16, default="")  # The same for the votes of one import.

    class Meta:
        constraints = [models.UniqueConstraint("token", "revision", name="voted_once")]
