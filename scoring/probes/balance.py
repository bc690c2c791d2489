"""Choose distinct combinations of parameters, using each parameter's values equally often."""

from collections.abc import Sequence
from itertools import cycle, islice

from scoring.probes.chance import Chance


def balanced(parameters: Sequence[Sequence], count: int, chance: Chance) -> list[tuple]:
    """Deal each parameter's values in turn, like cards, to groups of rows that are alike so far.

    One unbroken deal keeps a parameter's counts within one of each other. It also splits each
    group as evenly as can be, so no two rows end up alike unless `count` exceeds the number of
    combinations. Shuffling the groups before each deal keeps parameters from moving in step.
    """
    groups: list[tuple[tuple, int]] = [((), count)]
    for values in parameters:
        deck = cycle(chance.shuffled(values))
        split = []
        for row, size in chance.shuffled(groups):
            each, spare = divmod(size, len(values))
            extra = list(islice(deck, spare))
            for value in values if each else extra:
                split.append(((*row, value), each + (value in extra)))
        groups = split
    return chance.shuffled(row for row, _ in groups)
