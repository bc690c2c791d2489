"""The names that people give to studies, sets and rubrics."""

from scoring.errors import BadInput

MAX_LENGTH = 200


def clean_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not name or len(name) > MAX_LENGTH or not name.isprintable():
        raise BadInput(f"The name of a {what} is 1 to {MAX_LENGTH} printable characters.")
    return name


def counted(count: int, singular: str, plural: str = "") -> str:
    """ "1 case", "1,200 cases"."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def letters_of(name: str) -> str:
    """What is left of a name without its case, spaces and punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))
