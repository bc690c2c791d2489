from dataclasses import replace


def part_of(ratings, chosen):
    """The entries that a mask or a list of places selects."""
    columns = ("item", "case", "rater", "score")
    return replace(ratings, **{name: getattr(ratings, name)[chosen] for name in columns})
