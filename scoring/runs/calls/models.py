from django.db import models
from django.utils import timezone


class Batch(models.Model):
    """Calls handed to a provider's batch interface. It is saved before it is sent."""

    purpose = models.CharField(max_length=200, db_index=True)
    model_version = models.CharField(max_length=64)
    keys = models.JSONField()
    remote_id = models.TextField(default="")  # Empty until the provider is known to have it.
    collected = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)


class Call(models.Model):
    """One attempt at a model. Those that gave a reply are the cache."""

    key = models.CharField(max_length=64, db_index=True)
    purpose = models.CharField(max_length=200, db_index=True)  # Who paid, such as "run:12".
    batch = models.ForeignKey(Batch, models.PROTECT, null=True, related_name="calls")
    snapshot = models.TextField(default="")  # The one that answered.
    sent = models.JSONField(default=dict)  # The parameters, as they were really sent.
    finish = models.CharField(max_length=16, default="")  # Empty after a failure.
    failure = models.CharField(max_length=16, default="")
    message = models.TextField(default="")
    latency_ms = models.FloatField(null=True)
    first_token_ms = models.FloatField(null=True)
    input_tokens = models.PositiveIntegerField(null=True)
    output_tokens = models.PositiveIntegerField(null=True)
    reasoning_tokens = models.PositiveIntegerField(null=True)
    cached_tokens = models.PositiveIntegerField(null=True)
    cost_usd = models.FloatField(null=True)
    # What counts against a spending cap: the cost, or the most it can be where that is unknown.
    charged_usd = models.FloatField(default=0)
    request_hash = models.CharField(max_length=64, default="")  # See archive.py.
    reply_hash = models.CharField(max_length=64, default="")
    created_at = models.DateTimeField(default=timezone.now)


class CallText(models.Model):
    """A reply's text as bytes; apart, so that calls scan quickly."""

    call = models.OneToOneField(Call, models.CASCADE, primary_key=True, related_name="text")
    body = models.BinaryField()


class RefusedOption(models.Model):
    """A way of asking that a model refused, and that is not tried again."""

    model_version = models.CharField(max_length=64)
    name = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint("model_version", "name", name="refused_once")]


class Quota(models.Model):
    """A provider's token buckets and circuit breaker. Times are seconds since the epoch."""

    provider = models.CharField(max_length=64, primary_key=True)
    requests = models.FloatField(default=0)
    tokens = models.FloatField(default=0)
    filled_at = models.FloatField(default=0)
    paused_until = models.FloatField(default=0)
    failures = models.PositiveIntegerField(default=0)  # In a row.
    failed_at = models.FloatField(default=0)


class Caller(models.Model):
    """One `call_all` at a provider, with the keys of the calls that it has in flight."""

    holder = models.CharField(max_length=16, primary_key=True)
    provider = models.CharField(max_length=64)
    keys = models.JSONField(default=list)
    wants_more = models.BooleanField(default=True)
    lease_until = models.DateTimeField()
