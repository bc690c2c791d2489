"""Canaries and A/B tests: evalhub steers and measures, and carries no production traffic."""
