from django.urls import include, path

PAGES = [
    *("home", "accounts", "activity", "jobs"),
    *("imports", "studies", "rubrics", "review"),
    *("audit", "disputes", "failures", "sets", "collecting"),
    *("runs", "outputs", "launching", "judges"),
    *("decisions", "rollouts", "alerts"),
]

urlpatterns = [
    *(path("", include(f"evalhub.pages.{name}")) for name in PAGES),
    path("", include("evalhub.api.urls")),
]
