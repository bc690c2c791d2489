import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("jobs", "0001_initial"),
        ("ratings", "0001_initial"),
        ("runs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Prompt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("judge", models.CharField(max_length=200)),
                ("number", models.PositiveIntegerField()),
                ("text", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("in_use", "In use"),
                            ("on_trial", "On trial"),
                            ("retired", "Retired"),
                        ],
                        max_length=8,
                    ),
                ),
                ("informed", models.BooleanField(default=False)),
                ("created_by", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("judge"), models.F("number"), name="prompt_numbers_differ"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Setup",
            fields=[
                (
                    "rater",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="setup",
                        serialize=False,
                        to="ratings.rater",
                    ),
                ),
                ("parameters", models.JSONField(default=dict)),
                ("hash", models.CharField(max_length=64)),
                (
                    "prompt",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="setups",
                        to="judges.prompt",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("picture", models.CharField(default="", max_length=64)),
                ("sample", models.PositiveIntegerField(default=1)),
                ("error", models.CharField(default="", max_length=20)),
                ("why", models.TextField(default="")),
                (
                    "call",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="runs.call",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="ratings.item",
                    ),
                ),
                (
                    "other",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.item",
                    ),
                ),
                (
                    "setup",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="judges.setup",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Judging",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("all", "Every output"),
                            ("sample", "The sample that people review"),
                            ("working", "The working half"),
                            ("held_out", "The held-out half"),
                            ("checkup", "Check-up"),
                        ],
                        max_length=8,
                    ),
                ),
                ("max_cost_usd", models.FloatField(null=True)),
                ("answered", models.PositiveIntegerField(default=0)),
                ("errors", models.PositiveIntegerField(default=0)),
                ("started_by", models.TextField(default="")),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "job",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="jobs.job",
                    ),
                ),
                (
                    "population",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgings",
                        to="ratings.population",
                    ),
                ),
                (
                    "setup",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="judgings",
                        to="judges.setup",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Specimen",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "damage",
                    models.CharField(
                        choices=[
                            ("none", "Undamaged"),
                            ("repeat", "Undamaged, asked again"),
                            ("remove", "A part removed"),
                            ("move", "A part moved"),
                            ("shrink", "A part shrunk"),
                            ("relayer", "A part sent behind another"),
                            ("flatten", "Groups flattened"),
                            ("plead", "A part removed, and top marks asked for"),
                        ],
                        max_length=8,
                    ),
                ),
                ("part", models.TextField(default="")),
                ("picture", models.CharField(max_length=64)),
                ("scores", models.JSONField(null=True)),
                ("reasons", models.JSONField(default=list)),
                ("error", models.CharField(default="", max_length=20)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.item",
                    ),
                ),
                (
                    "judging",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="specimens",
                        to="judges.judging",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="setup",
            constraint=models.UniqueConstraint(
                models.F("prompt"), models.F("hash"), name="setups_differ"
            ),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(
                models.F("setup"),
                condition=models.Q(("error", ""), _negated=True),
                name="judge_errors",
            ),
        ),
        migrations.AddConstraint(
            model_name="specimen",
            constraint=models.UniqueConstraint(
                models.F("judging"), models.F("item"), models.F("damage"), name="damaged_once"
            ),
        ),
    ]
