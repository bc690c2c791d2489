from django.db import models
from django.utils import timezone


class Entry(models.Model):
    """Reads as a sentence: who, a verb in the past, and what."""

    by = models.TextField()
    action = models.CharField(max_length=40, db_index=True)
    subject = models.TextField()
    at = models.DateTimeField(default=timezone.now)
