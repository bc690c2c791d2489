"""Connected areas of a mask, found from its runs of pixels. Tests hold it to SciPy's `label`."""

import numpy as np
from numpy.typing import NDArray


def label(mask: NDArray[np.bool_], *, diagonal: bool = False) -> tuple[NDArray[np.int32], int]:
    """Each pixel's area, from 1 in reading order and 0 outside the mask; and how many there are."""
    height, width = mask.shape
    stride = width + 1  # An empty column ends each row's last run.
    flat = np.zeros(height * stride + 1, bool)
    flat[1:].reshape(height, stride)[:, :width] = mask
    edges = np.flatnonzero(flat[1:] != flat[:-1])
    starts, ends = edges[::2], edges[1::2]

    # Each run touches a range of runs in the row above.
    first = np.searchsorted(ends, starts - stride - diagonal, "right")
    counts = np.maximum(np.searchsorted(starts, ends - stride + diagonal, "left") - first, 0)
    lower = np.repeat(np.arange(len(starts)), counts)
    upper = np.arange(len(lower)) + np.repeat(first - np.cumsum(counts) + counts, counts)

    root = _roots(len(starts), lower, upper)
    numbers = np.cumsum(root == np.arange(len(root)), dtype=np.int32)
    values = np.zeros(len(edges) + 1, np.int32)
    values[1::2] = numbers[root]
    labels = np.repeat(values, np.diff(edges, prepend=0, append=height * stride))
    return labels.reshape(height, stride)[:, :width], int(numbers.max(initial=0))


def _roots(size: int, one: NDArray[np.intp], other: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each run, the first one that it is joined to by the links between `one` and `other`."""
    root = np.arange(size)
    while len(one):
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while ((higher := root[root]) != root).any():
            root = higher
        apart = root[one] != root[other]
        one, other = root[one[apart]], root[other[apart]]
    return root
