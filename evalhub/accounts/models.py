from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone

from scoring.ratings.models import Rater


class Role(models.TextChoices):
    REVIEWER = "reviewer"
    LEAD = "lead"


class Person(AbstractBaseUser):
    username = models.CharField(
        max_length=150, unique=True, validators=[UnicodeUsernameValidator()]
    )
    role = models.CharField(max_length=8, choices=Role)
    is_active = models.BooleanField(default=True)
    rater = models.OneToOneField(Rater, models.PROTECT, related_name="+")

    USERNAME_FIELD = "username"
    objects = BaseUserManager["Person"]()

    @property
    def is_lead(self) -> bool:
        return self.role == Role.LEAD


class Invitation(models.Model):
    """A link that works once. Only a hash of its secret is kept."""

    secret_hash = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=8, choices=Role)
    person = models.ForeignKey(Person, models.CASCADE, null=True)  # Set: it resets their password.
    invited_by = models.TextField(default="")  # Empty: it makes the first lead.
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()


class Identity(models.Model):
    """Who a person is at an OpenID Connect provider. Names and addresses there may change hands."""

    issuer = models.TextField()
    subject = models.TextField()
    person = models.ForeignKey(Person, models.CASCADE, related_name="identities")

    class Meta:
        constraints = [models.UniqueConstraint("issuer", "subject", name="one_person_each")]


class Attempt(models.Model):
    """A password that was wrong, or is being checked."""

    name_hash = models.CharField(max_length=64)  # People type passwords into the wrong field.
    address = models.CharField(max_length=64)
    at = models.DateTimeField(default=timezone.now, db_index=True)
