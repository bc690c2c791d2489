from django.apps import AppConfig
from django.db.models.signals import post_save


class AuditConfig(AppConfig):
    name = "annotation.audit"

    def ready(self) -> None:
        from annotation.audit.gold import on_study_saved

        post_save.connect(on_study_saved, sender="studies.Study")
