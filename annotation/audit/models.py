from django.db import models
from django.utils import timezone

from annotation.studies.models import Study
from scoring.ratings.models import Item, Rater


class Ruling(models.Model):
    """A lead's word on a disputed item. It stands beside the ratings, and enters no kappa."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="ruling")
    scores = models.JSONField()  # In the rubric's order; null where the lead rules nothing.
    note = models.TextField(default="")
    gold = models.BooleanField(default=False)
    examples = models.JSONField(default=list)  # Dimensions whose ruled level it should illustrate.
    ruled_by = models.TextField()
    ruled_at = models.DateTimeField(default=timezone.now)


class SetAside(models.Model):
    """The record of setting one rater's work in a study aside, and of restoring it."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="set_asides")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="+")
    reason = models.TextField()
    decided_by = models.TextField()
    decided_at = models.DateTimeField(default=timezone.now)
    restored_by = models.TextField(default="")
    restored_at = models.DateTimeField(null=True)
