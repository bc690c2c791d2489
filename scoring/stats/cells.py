"""How many cases a sub-score needs before it means much."""

ENOUGH_IN_A_CELL = 20
