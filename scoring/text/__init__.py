"""Checking a text reply against its case. Start at `checks.check_text`. No Django here."""
