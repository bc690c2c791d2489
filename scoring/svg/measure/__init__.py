"""Figures about one drawing, from its source, its geometry and its picture."""
