import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ratings", "0001_initial"),
        ("runs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "population",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="ratings.population",
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[("ratings", "Scores on a rubric"), ("votes", "Side by side")],
                        default="ratings",
                        max_length=8,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="open",
                        max_length=8,
                    ),
                ),
                ("seed", models.BigIntegerField()),
                ("overlap", models.PositiveSmallIntegerField()),
                ("overlap_is_default", models.BooleanField(default=False)),
                ("rate", models.FloatField(default=1)),
                ("gold_percent", models.PositiveSmallIntegerField(default=5)),
                ("training_items", models.PositiveSmallIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("waves", models.PositiveIntegerField(default=0)),
                ("last_block", models.PositiveIntegerField(default=0)),
                ("size", models.PositiveIntegerField(default=0)),
                ("gold_size", models.PositiveIntegerField(default=0)),
                ("outstanding", models.IntegerField(default=0)),
                ("reviewers", models.ManyToManyField(related_name="+", to="ratings.rater")),
                (
                    "revises",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="revisions",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("wave", models.PositiveIntegerField(default=0)),
                ("block", models.PositiveIntegerField(null=True)),
                ("turn", models.PositiveIntegerField(default=0)),
                ("lot", models.BigIntegerField(default=0)),
                ("free", models.SmallIntegerField(default=0)),
                ("answers", models.PositiveSmallIntegerField(default=0)),
                ("reopened", models.BooleanField(default=False)),
                ("gold_scores", models.JSONField(null=True)),
                ("retired", models.BooleanField(default=False)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="ratings.item",
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.item",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cursor", models.PositiveIntegerField(default=0)),
                ("dealt", models.PositiveIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("skipped", models.PositiveIntegerField(default=0)),
                ("seconds", models.FloatField(default=0)),
                ("set_aside", models.BooleanField(default=False)),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="ratings.rater",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="seats",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sighting",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "output",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sightings",
                        to="runs.output",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.rater",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(models.F("rater"), models.F("output"), name="seen_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token", models.UUIDField(unique=True)),
                ("state", models.CharField(default="held", max_length=8)),
                ("swapped", models.BooleanField(default=False)),
                ("training", models.BooleanField(default=False)),
                ("dealt_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("lease_until", models.DateTimeField()),
                ("saved_at", models.DateTimeField(null=True)),
                ("seconds", models.FloatField(null=True)),
                (
                    "rater",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="ratings.rater",
                    ),
                ),
                (
                    "slot",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="assignments",
                        to="studies.slot",
                    ),
                ),
            ],
            options={
                "indexes": [
                    models.Index(
                        models.F("rater"),
                        condition=models.Q(("state", "held")),
                        name="held_assignments",
                    ),
                    models.Index(
                        models.F("rater"), models.F("saved_at"), name="assignments_by_time"
                    ),
                ],
                "constraints": [
                    models.UniqueConstraint(models.F("slot"), models.F("rater"), name="dealt_once")
                ],
            },
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                models.F("study"),
                models.F("turn"),
                condition=models.Q(("free__gt", 0)),
                name="free_slots",
            ),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                models.F("study"),
                condition=models.Q(("gold_scores__isnull", False)),
                name="gold_slots",
            ),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(
                models.F("study"), models.F("rater"), name="one_seat"
            ),
        ),
    ]
