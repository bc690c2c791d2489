"""Eval sets: their versions, their cases, reports on them, and collecting cases from a log."""

from evalhub.pages.sets import cases, collecting, reports, versions

urlpatterns = [
    *versions.urlpatterns,
    *cases.urlpatterns,
    *reports.urlpatterns,
    *collecting.urlpatterns,
]
