"""Agreement, rates and rankings from plain arrays. docs/methods.md gives the methods."""
