import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("work", models.TextField()),
                ("arguments", models.JSONField(default=dict)),
                ("background", models.BooleanField(default=False)),
                ("state", models.CharField(db_index=True, default="queued", max_length=16)),
                ("progress", models.FloatField(default=0)),
                ("attempts", models.PositiveIntegerField(default=0)),
                ("holder", models.CharField(default="", max_length=16)),
                ("lease_until", models.DateTimeField(null=True)),
                ("result", models.JSONField(default=dict)),
                ("error", models.TextField(default="")),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
    ]
