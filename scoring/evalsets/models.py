from typing import Any

from django.db import models
from django.utils import timezone

from scoring.errors import BadInput


class Case(models.Model):
    """Immutable, and keyed by a hash of its other four fields."""

    hash = models.CharField(max_length=64, unique=True)
    name = models.TextField()
    prompt = models.TextField()
    kind = models.CharField(max_length=8, default="svg")
    expect = models.JSONField(default=dict)


class EvalSet(models.Model):
    name = models.CharField(max_length=200, unique=True)

    def __str__(self) -> str:
        return self.name


class Version(models.Model):
    """A set's draft while `number` is null; frozen from then on."""

    eval_set = models.ForeignKey(EvalSet, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField(null=True)
    hash = models.CharField(max_length=64, default="")
    created_at = models.DateTimeField(default=timezone.now)
    published_at = models.DateTimeField(null=True)
    published_by = models.TextField(default="")

    class Meta:
        constraints = [
            models.UniqueConstraint("eval_set", "number", name="version_numbers_differ"),
            models.UniqueConstraint("eval_set", condition=models.Q(number=None), name="one_draft"),
        ]

    def __str__(self) -> str:
        return f"{self.eval_set.name}@{self.number or 'draft'}"


def refuse_published(versions: models.QuerySet[Version]) -> None:
    if published := versions.exclude(number=None).first():
        raise BadInput(f"{published} is published, and a published version never changes.")


class MemberQuerySet(models.QuerySet["Member"]):
    def update(self, **fields: Any) -> int:
        refuse_published(Version.objects.filter(pk__in=self.values("version")))
        return super().update(**fields)

    def delete(self) -> tuple[int, dict[str, int]]:
        refuse_published(Version.objects.filter(pk__in=self.values("version")))
        return super().delete()


class Member(models.Model):
    """A case's place in one version."""

    class Origin(models.TextChoices):
        IMPORTED = "imported"
        GENERATED = "generated"
        PROMOTED = "promoted"

    version = models.ForeignKey(Version, models.PROTECT, related_name="members", db_index=False)
    case = models.ForeignKey(Case, models.PROTECT, related_name="members")
    name = models.TextField()
    tags = models.JSONField(default=dict)
    private = models.BooleanField(default=False)
    origin = models.TextField(default=Origin.IMPORTED)
    # What a regression case is kept for: {"check": name} or {"dimension": name, "level": score}.
    regression = models.JSONField(default=list)

    objects = MemberQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("version", "name", name="member_names_differ")]

    def save(self, *args: Any, **options: Any) -> None:
        refuse_published(Version.objects.filter(pk=self.version_id))
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        return Member.objects.filter(pk=self.pk).delete()
