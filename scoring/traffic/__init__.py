"""Turning logs and benchmark files into cases. Start at `collect.collect`. No Django here."""
