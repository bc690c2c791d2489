from django.apps import AppConfig


class TriageConfig(AppConfig):
    name = "annotation.triage"

    def ready(self) -> None:
        from annotation.triage import intake
        from scoring import signals

        signals.outputs_checked.connect(intake.on_checked)
        signals.items_rated.connect(intake.on_rated)
