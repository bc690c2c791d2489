from django.urls import include, path

PAGES = [
    *("home", "accounts", "activity", "jobs"),
    *("imports", "studies", "rubrics", "review"),
    *("audit", "disputes", "failures", "sets"),
    *("runs", "outputs", "launching", "judges"),
    *("decisions", "rollouts", "alerts"),
]

handler500 = "evalhub.pages.errors.server_error"
urlpatterns = [
    *(path("", include(f"evalhub.pages.{name}")) for name in PAGES),
    path("", include("evalhub.api.urls")),
]
