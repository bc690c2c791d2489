"""Judges: starting their work, following it, tuning their prompts, and seeing what they saw."""

from evalhub.pages.judges import judgings, prompts, shown

urlpatterns = [*judgings.urlpatterns, *prompts.urlpatterns, *shown.urlpatterns]
