import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from scoring.svg.measure.areas import label

SIDES = st.integers(1, 40)


@given(SIDES, SIDES, st.floats(0, 1), st.booleans(), st.integers(0, 999))
def test_areas_are_those_that_scipy_finds(height, width, density, diagonal, seed):
    mask = np.random.default_rng(seed).random((height, width)) < density

    labels, count = label(mask, diagonal=diagonal)

    expected, expected_count = ndimage.label(mask, np.ones((3, 3)) if diagonal else None)
    assert (labels.tolist(), count) == (expected.tolist(), expected_count)
