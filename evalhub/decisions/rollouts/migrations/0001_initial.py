import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("runs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Move",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("alias", models.CharField(db_index=True, max_length=200)),
                ("before", models.JSONField()),
                ("after", models.JSONField()),
                ("why", models.TextField()),
                ("by", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Rollout",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("alias", models.CharField(max_length=200)),
                ("control", models.JSONField()),
                ("candidate", models.JSONField()),
                ("override", models.TextField(default="")),
                ("salt", models.CharField(max_length=32)),
                ("steps", models.JSONField()),
                ("step_users", models.PositiveIntegerField()),
                ("step_hours", models.FloatField()),
                ("guardrails", models.JSONField()),
                ("automatic", models.BooleanField(default=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("running", "Running"),
                            ("shipped", "Shipped"),
                            ("rolled_back", "Rolled back"),
                        ],
                        default="running",
                        max_length=16,
                    ),
                ),
                ("step", models.PositiveIntegerField(default=0)),
                ("step_began_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("reviewed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("outcome", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("control_users", models.PositiveIntegerField(default=0)),
                ("candidate_users", models.PositiveIntegerField(default=0)),
                ("users_before_step", models.PositiveIntegerField(default=0)),
                ("misassigned", models.PositiveIntegerField(default=0)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rollouts",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("user", models.CharField(max_length=32)),
                ("tallies", models.JSONField()),
                (
                    "rollout",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="users",
                        to="rollouts.rollout",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("by", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "rollout",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="notes",
                        to="rollouts.rollout",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                ("user", models.CharField(max_length=32)),
                ("arm", models.CharField(max_length=16)),
                ("metrics", models.JSONField()),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "rollout",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="events",
                        to="rollouts.rollout",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Sums",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("metric", models.CharField(max_length=64)),
                ("arm", models.CharField(max_length=16)),
                ("users", models.PositiveIntegerField(default=0)),
                ("total", models.FloatField(default=0)),
                ("squares", models.FloatField(default=0)),
                ("is_rate", models.BooleanField(default=True)),
                (
                    "rollout",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sums",
                        to="rollouts.rollout",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="rollout",
            constraint=models.UniqueConstraint(
                models.F("alias"),
                condition=models.Q(("state", "running")),
                name="one_rollout_an_alias",
            ),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(
                models.F("rollout"), models.F("user"), name="takes_part_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="event",
            constraint=models.UniqueConstraint(
                models.F("rollout"), models.F("key"), name="reported_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="sums",
            constraint=models.UniqueConstraint(
                models.F("rollout"), models.F("metric"), models.F("arm"), name="summed_once"
            ),
        ),
    ]
