"""The failure queue, and promotion from it into an eval set."""
