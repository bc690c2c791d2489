"""Tiered routing: which alias answers a request, and what that would have cost."""
