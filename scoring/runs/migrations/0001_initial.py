import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("evalsets", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Output",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sample", models.PositiveIntegerField(default=1)),
                ("item", models.TextField()),
                ("key", models.CharField(max_length=32)),
                ("problem", models.CharField(default="", max_length=16)),
                ("size", models.PositiveIntegerField()),
                ("checks", models.JSONField(default=dict)),
                ("tags", models.JSONField(default=dict)),
                ("latency_ms", models.FloatField(null=True)),
                ("cost_usd", models.FloatField(null=True)),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="outputs",
                        to="evalsets.case",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Reply",
            fields=[
                (
                    "output",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="reply",
                        serialize=False,
                        to="runs.output",
                    ),
                ),
                ("body", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Scorecard",
            fields=[
                (
                    "output",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="scorecard",
                        serialize=False,
                        to="runs.output",
                    ),
                ),
                ("scorer_version", models.PositiveIntegerField()),
                ("parseability", models.BooleanField(null=True)),
                ("completeness", models.BooleanField(null=True)),
                ("proportion", models.BooleanField(null=True)),
                ("occlusion", models.BooleanField(null=True)),
                ("lighting", models.BooleanField(null=True)),
                ("detail", models.BooleanField(null=True)),
                ("readability", models.BooleanField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="ScorecardDetail",
            fields=[
                (
                    "output",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="scored",
                        serialize=False,
                        to="runs.output",
                    ),
                ),
                ("card", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.TextField()),
                ("source", models.TextField()),
                ("alias", models.TextField(default="")),
                ("template", models.TextField(default="")),
                ("template_hash", models.CharField(default="", max_length=64)),
                ("parameters", models.JSONField(default=dict)),
                ("errors", models.PositiveIntegerField(default=0)),
                ("ready", models.BooleanField(default=False)),
                ("size", models.PositiveIntegerField(default=0)),
                ("written_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "set_version",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="runs",
                        to="evalsets.version",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="output",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="outputs", to="runs.run"
            ),
        ),
        migrations.AddIndex(
            model_name="output",
            index=models.Index(models.F("key"), name="output_by_key"),
        ),
    ]
