from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0001_initial"),
        ("studies", "0001_initial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                models.F("study"), condition=models.Q(("turn", 0)), name="picked_slots"
            ),
        ),
    ]
