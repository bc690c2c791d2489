from collections.abc import Iterable
from typing import Any, NoReturn

from django.db import models
from django.utils import timezone

from scoring.db import batches, insert_rows
from scoring.errors import BadInput


def _refuse_changing_a_case() -> NoReturn:
    raise BadInput("A case never changes. Editing one in a draft makes another case.")


class CaseQuerySet(models.QuerySet["Case"]):
    def update(self, **fields: Any) -> int:
        _refuse_changing_a_case()


class Case(models.Model):
    """Immutable, and keyed by a hash of its other four fields."""

    hash = models.CharField(max_length=64, unique=True)
    name = models.TextField()
    prompt = models.TextField()
    kind = models.CharField(max_length=8, default="svg")
    expect = models.JSONField(default=dict)

    objects = CaseQuerySet.as_manager()

    def save(self, *args: Any, **options: Any) -> None:
        if self.pk and Case.objects.filter(pk=self.pk).exists():
            _refuse_changing_a_case()
        super().save(*args, **options)


class PrivateCase(models.Model):
    """Outlasts the member that asked for it, so that editing or retiring one releases nothing."""

    case = models.OneToOneField(Case, models.CASCADE, primary_key=True, related_name="+")


def keep_private(case_ids: Iterable[int]) -> None:
    for batch in batches(set(case_ids)):
        known = set(PrivateCase.objects.filter(case__in=batch).values_list("case_id", flat=True))
        insert_rows(PrivateCase, ({"case_id": pk} for pk in batch if pk not in known))


class EvalSet(models.Model):
    name = models.CharField(max_length=200, unique=True)
    scene_templates = models.JSONField(default=list)  # The team's own, as YAML; the newest first.

    def __str__(self) -> str:
        return self.name


class VersionQuerySet(models.QuerySet["Version"]):
    def refuse_published(self) -> None:
        if published := self.exclude(number=None).first():
            raise BadInput(f"{published} is published, and a published version never changes.")

    def update(self, **fields: Any) -> int:
        self.refuse_published()
        return super().update(**fields)

    def before_direct_write(self) -> None:
        """A write that goes around `writing.write_members` leaves its bookkeeping out of date."""
        Tally.objects.filter(version__in=self.filter(number=None)).delete()
        self.update(revision=models.F("revision") + 1, differences_known=False)


class Version(models.Model):
    """A set's draft while `number` is null; frozen from then on."""

    eval_set = models.ForeignKey(EvalSet, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField(null=True)
    hash = models.CharField(max_length=64, default="")
    created_at = models.DateTimeField(default=timezone.now)
    published_at = models.DateTimeField(null=True)
    published_by = models.TextField(default="")
    rotation = models.JSONField(default=dict)  # Its seed and bridge, if this version is a rotation.
    revision = models.PositiveIntegerField(default=0)  # Counts the writes to its members.
    differences_known = models.BooleanField(default=False)

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("eval_set", "number", name="version_numbers_differ"),
            models.UniqueConstraint("eval_set", condition=models.Q(number=None), name="one_draft"),
        ]

    def __str__(self) -> str:
        return f"{self.eval_set.name}@{self.number or 'draft'}"

    def save(self, *args: Any, **options: Any) -> None:
        Version.objects.filter(pk=self.pk).refuse_published()
        super().save(*args, **options)

    @property
    def stamp(self) -> str:
        """Differs after any change, so a form can say what its lead was looking at."""
        return f"{self.pk}.{self.revision}"


class MemberQuerySet(models.QuerySet["Member"]):
    def _versions(self) -> VersionQuerySet:
        return Version.objects.filter(pk__in=self.values("version"))

    def update(self, **fields: Any) -> int:
        if {"version", "version_id"} & fields.keys():
            raise BadInput("A member stays in its version.")
        self._versions().before_direct_write()
        if fields.get("private") is True:
            keep_private(self.values_list("case_id", flat=True))
        return super().update(**fields)

    def delete(self) -> tuple[int, dict[str, int]]:
        self._versions().before_direct_write()
        return super().delete()

    def bulk_create(self, objs: Iterable[Any], *args: Any, **options: Any) -> list[Any]:
        members = list(objs)
        Version.objects.filter(pk__in={m.version_id for m in members}).before_direct_write()
        keep_private(member.case_id for member in members if member.private)
        return super().bulk_create(members, *args, **options)


class Member(models.Model):
    """A case's place in one version."""

    class Origin(models.TextChoices):
        IMPORTED = "imported"
        COLLECTED = "collected"
        GENERATED = "generated"
        PROMOTED = "promoted"  # It joined the set only by failing.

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
        indexes = [models.Index("version", "id", name="members_as_added")]

    def save(self, *args: Any, **options: Any) -> None:
        was_in = Member.objects.filter(pk=self.pk).values_list("version_id", flat=True)
        Version.objects.filter(pk__in=[self.version_id, *was_in]).before_direct_write()
        keep_private([self.case_id] if self.private else [])
        super().save(*args, **options)

    def delete(self, *args: Any, **options: Any) -> tuple[int, dict[str, int]]:
        return Member.objects.filter(pk=self.pk).delete()


class Tally(models.Model):
    """A count of a version's members, kept up to date so that pages needn't read them all."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="tallies", db_index=False)
    question = models.TextField()
    counts = models.JSONField()  # Rows of values, each ending in its count.

    class Meta:
        constraints = [models.UniqueConstraint("version", "question", name="tallied_once")]


class Difference(models.Model):
    """A name under which a version differs from the one before it."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="differences", db_index=False)
    name = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint("version", "name", name="differs_once")]
