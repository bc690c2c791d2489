"""Runs, their outputs and their scorecards."""
