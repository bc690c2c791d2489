"""Drift: scheduled re-runs, the checks on them, and the alerts that follow."""
