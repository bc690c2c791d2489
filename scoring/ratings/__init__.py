"""Rubrics, raters, and the ratings and votes of people and judges."""
