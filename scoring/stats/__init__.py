"""Agreement, rates and rankings from plain arrays. docs/statistics.md gives the methods."""
