import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("evalsets", "0001_initial"),
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("purpose", models.CharField(db_index=True, max_length=200)),
                ("model_version", models.CharField(max_length=64)),
                ("keys", models.JSONField()),
                ("remote_id", models.TextField(default="")),
                ("collected", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Call",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(db_index=True, max_length=64)),
                ("purpose", models.CharField(db_index=True, max_length=200)),
                ("snapshot", models.TextField(default="")),
                ("sent", models.JSONField(default=dict)),
                ("finish", models.CharField(default="", max_length=16)),
                ("failure", models.CharField(default="", max_length=16)),
                ("message", models.TextField(default="")),
                ("latency_ms", models.FloatField(null=True)),
                ("first_token_ms", models.FloatField(null=True)),
                ("input_tokens", models.PositiveIntegerField(null=True)),
                ("output_tokens", models.PositiveIntegerField(null=True)),
                ("reasoning_tokens", models.PositiveIntegerField(null=True)),
                ("cached_tokens", models.PositiveIntegerField(null=True)),
                ("cost_usd", models.FloatField(null=True)),
                ("charged_usd", models.FloatField(default=0)),
                ("request_hash", models.CharField(default="", max_length=64)),
                ("reply_hash", models.CharField(default="", max_length=64)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="calls",
                        to="runs.batch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Caller",
            fields=[
                ("holder", models.CharField(max_length=16, primary_key=True, serialize=False)),
                ("provider", models.CharField(max_length=64)),
                ("keys", models.JSONField(default=list)),
                ("wants_more", models.BooleanField(default=True)),
                ("lease_until", models.DateTimeField()),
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
                    "call",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="outputs",
                        to="runs.call",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="outputs",
                        to="evalsets.case",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="outputs",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Quota",
            fields=[
                ("provider", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("requests", models.FloatField(default=0)),
                ("tokens", models.FloatField(default=0)),
                ("filled_at", models.FloatField(default=0)),
                ("paused_until", models.FloatField(default=0)),
                ("failures", models.PositiveIntegerField(default=0)),
                ("failed_at", models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="CallText",
            fields=[
                (
                    "call",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="text",
                        serialize=False,
                        to="runs.call",
                    ),
                ),
                ("body", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="FailedCall",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sample", models.PositiveIntegerField()),
                (
                    "call",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="runs.call",
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="evalsets.case",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="failed_calls",
                        to="runs.run",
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
            name="RefusedOption",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model_version", models.CharField(max_length=64)),
                ("name", models.CharField(max_length=100)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("model_version"), models.F("name"), name="refused_once"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Launch",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="launch",
                        serialize=False,
                        to="runs.run",
                    ),
                ),
                ("identity", models.CharField(db_index=True, max_length=64)),
                ("content_hash", models.CharField(max_length=64)),
                ("model_version", models.CharField(max_length=64)),
                ("config_path", models.TextField()),
                ("samples", models.PositiveIntegerField()),
                ("texts", models.JSONField()),
                ("calls", models.PositiveIntegerField()),
                ("fresh", models.BooleanField(default=False)),
                ("batch", models.BooleanField(default=False)),
                ("spending_cap", models.FloatField(null=True)),
                ("settled", models.BooleanField(default=False)),
                ("summary", models.JSONField(null=True)),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="jobs.job"
                    ),
                ),
            ],
        ),
        migrations.AddIndex(
            model_name="output",
            index=models.Index(models.F("key"), name="output_by_key"),
        ),
        migrations.AddIndex(
            model_name="output",
            index=models.Index(models.F("run"), models.F("case"), name="output_by_run_and_case"),
        ),
    ]
