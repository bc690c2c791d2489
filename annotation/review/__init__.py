"""Blind review: dealing outputs to people and saving their answers."""
