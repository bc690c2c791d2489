from django.db import models
from django.utils import timezone

from scoring.evalsets.models import Case, Version
from scoring.hashing import digest
from scoring.jobs.models import Job
from scoring.runs.calls.models import Call


class RunQuerySet(models.QuerySet["Run"]):
    def visible(self) -> "RunQuerySet":
        return self.filter(ready=True)

    def listed(self) -> "RunQuerySet":
        """The visible runs and those whose calls are unfinished, the newest first."""
        runs = self.filter(models.Q(ready=True) | models.Q(launch__isnull=False))
        return runs.select_related("set_version__eval_set", "launch__job").order_by("-pk")


class Run(models.Model):
    """One model's outputs. Until all are written, the run is not `ready`, and none is shown."""

    model = models.TextField()
    source = models.TextField()
    set_version = models.ForeignKey(Version, models.PROTECT, null=True, related_name="runs")
    # Empty where outputs were imported, and so nothing is known of how they were made.
    alias = models.TextField(default="")
    template = models.TextField(default="")
    template_hash = models.CharField(max_length=64, default="")
    parameters = models.JSONField(default=dict)
    errors = models.PositiveIntegerField(default=0)  # Calls that ended in an error, not an output.
    ready = models.BooleanField(default=False)
    size = models.PositiveIntegerField(default=0)
    written_at = models.DateTimeField(default=timezone.now)

    objects = RunQuerySet.as_manager()

    @property
    def way(self) -> str:
        """The same for runs that ask one snapshot alike, whatever their cases or their day."""
        return digest(self.model, self.template_hash, self.parameters)


class Launch(models.Model):
    """What is needed to make a run's calls, and to take them up again. An import has none."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="launch")
    identity = models.CharField(max_length=64, db_index=True)  # Same for a repeat of the run.
    content_hash = models.CharField(max_length=64)  # Of the set's version, as a draft may change.
    model_version = models.CharField(max_length=64)
    config_path = models.TextField()
    samples = models.PositiveIntegerField()
    texts = models.JSONField()  # The template's `system` and `user`, as they were.
    calls = models.PositiveIntegerField()  # Cases times samples.
    fresh = models.BooleanField(default=False)
    batch = models.BooleanField(default=False)
    spending_cap = models.FloatField(null=True)
    settled = models.BooleanField(default=False)  # It is to end with the outputs that it has.
    summary = models.JSONField(null=True)  # See summary.py. None while the calls go on.
    job = models.ForeignKey(Job, models.PROTECT, related_name="+")  # The latest.

    @property
    def purpose(self) -> str:
        return f"run:{self.pk}"

    @property
    def missing(self) -> int:
        return self.calls - self.run.size

    @property
    def state(self) -> str:
        """Queued, running, cancelled, stopped or done."""
        return "stopped" if self.job.state == Job.State.FAILED else self.job.state

    @property
    def doing(self) -> str:
        if self.run.ready and not self.missing:
            return "Scoring"
        return "Waiting for the provider’s batch" if self.batch else "Calling the model"

    @property
    def calls_since_start(self) -> int:
        """Attempts since the run was last started or resumed."""
        since = self.job.created_at
        return Call.objects.filter(purpose=self.purpose, created_at__gte=since).count()

    @property
    def can_resume(self) -> bool:
        return not self.job.is_active and (self.missing > 0 or self.job.state != Job.State.DONE)


class FailedCall(models.Model):
    """A sample that has no output, because its last attempt ended in an error."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="failed_calls")
    case = models.ForeignKey(Case, models.PROTECT, related_name="+")
    sample = models.PositiveIntegerField()
    call = models.ForeignKey(Call, models.PROTECT, related_name="+")


class Output(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="outputs", db_index=False)
    case = models.ForeignKey(Case, models.PROTECT, related_name="outputs")
    sample = models.PositiveIntegerField(default=1)
    item = models.TextField()  # The name by which files refer to it.
    key = models.CharField(max_length=32)  # A hash of case, model and reply.
    problem = models.CharField(max_length=16, default="")  # Why no drawing can be read, if so.
    size = models.PositiveIntegerField()
    checks = models.JSONField(default=dict)  # Each check that applies, and whether it passed.
    tags = models.JSONField(default=dict)
    latency_ms = models.FloatField(null=True)
    cost_usd = models.FloatField(null=True)
    call = models.ForeignKey(Call, models.PROTECT, null=True, related_name="outputs")

    class Meta:
        indexes = [
            models.Index("key", name="output_by_key"),
            models.Index("run", "case", name="output_by_run_and_case"),
        ]


def encode_reply(text: str) -> bytes:
    return text.encode("utf-8", "surrogatepass")


def decode_reply(body: bytes | memoryview) -> str:
    return str(body, "utf-8", "surrogatepass")


class Reply(models.Model):
    """Bytes, so that NULs and lone surrogates survive; apart, so that outputs scan quickly."""

    output = models.OneToOneField(Output, models.CASCADE, primary_key=True, related_name="reply")
    body = models.BinaryField()

    @property
    def text(self) -> str:
        return decode_reply(self.body)


class Scorecard(models.Model):
    """An output's scorecard. Each line's status is also a column: pass, fail or null."""

    output = models.OneToOneField(
        Output, models.CASCADE, primary_key=True, related_name="scorecard"
    )
    scorer_version = models.PositiveIntegerField()
    parseability = models.BooleanField(null=True)
    completeness = models.BooleanField(null=True)
    proportion = models.BooleanField(null=True)
    occlusion = models.BooleanField(null=True)
    lighting = models.BooleanField(null=True)
    detail = models.BooleanField(null=True)
    readability = models.BooleanField(null=True)


class ScorecardDetail(models.Model):
    """The whole scorecard as `evalhub score` prints it; apart, so that pass rates scan quickly."""

    output = models.OneToOneField(Output, models.CASCADE, primary_key=True, related_name="scored")
    card = models.JSONField()
