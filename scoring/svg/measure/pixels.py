"""What a picture holds, and how alike two pictures are."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from scoring.svg.measure.areas import label

NOTICED = 6  # Colours differ if they are further apart than this in any channel, of 255.
EDGE = 12  # The same, for an edge that stands out.
SPECK = 4  # Pixels. Anything smaller is noise, not a region.
MISDRAWN = 0.02  # The share of clearly different pixels at which two pictures are not the same.

_CLEARLY = 40


@dataclass(frozen=True)
class Content:
    edge_density: float
    regions: int  # Patches of smooth colour, bounded by edges.
    components: int  # Separate things on the background.
    ink: float  # The share of the picture that is not background.
    is_blank: bool

    @property
    def is_single_blob(self) -> bool:
        return not self.is_blank and self.components <= 1 and self.regions <= 2


def content(rgb: NDArray[np.uint8]) -> Content:
    across, down = steps(rgb)
    step = np.zeros(rgb.shape[:2], np.uint8)
    step[:, 1:] = across
    step[1:] = np.maximum(step[1:], down)
    areas, _ = label(step <= NOTICED)
    sizes = np.bincount(areas.ravel())
    sizes[0] = 0

    # The background is the region that holds most of the border, so that it may be a gradient;
    # and, if it is flat, whatever else has its colour, such as the inside of a ring.
    rim = np.bincount(np.concatenate([areas[0], areas[-1], areas[:, 0], areas[:, -1]]))
    rim[0] = 0
    ground = areas == rim.argmax()
    contrast = distance(rgb, rgb[np.unravel_index(ground.argmax(), ground.shape)])
    ink = ~ground & (contrast > EDGE)
    _, components = label(ink, diagonal=True)
    return Content(
        edge_density=float((step > EDGE).mean()),
        regions=int((sizes >= SPECK).sum()),
        components=components,
        ink=float(ink.mean()),
        is_blank=bool(contrast.max() <= NOTICED),
    )


def steps(rgb: NDArray[np.uint8]) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """How much each pixel differs from the one to its left, and from the one above."""
    return distance(rgb[:, 1:], rgb[:, :-1]), distance(rgb[1:], rgb[:-1])


def distance(one: Any, other: Any) -> NDArray[np.uint8]:
    """At each pixel, the largest difference in any of red, green and blue."""
    gap = np.maximum(one, other) - np.minimum(one, other)
    return np.maximum(np.maximum(gap[..., 0], gap[..., 1]), gap[..., 2])


def pixel_difference(one: Image.Image, other: Image.Image) -> float:
    """The mean absolute difference: 0 for the same picture, 1 for black against white."""
    return float(np.abs(np.asarray(one, np.int16) - np.asarray(other, np.int16)).mean() / 255)


def misdrawn_share(one: Image.Image, other: Image.Image) -> float:
    """The share of pixels that clearly differ, at a size where anti-aliasing no longer does."""
    return float(
        (distance(np.asarray(one.reduce(4)), np.asarray(other.reduce(4))) > _CLEARLY).mean()
    )


def ssim(one: Image.Image, other: Image.Image) -> float:
    """Structural similarity in grey, with scikit-image's defaults: a uniform 7 × 7 window."""
    x, y = (np.asarray(each.convert("L"), np.float64) for each in (one, other))
    mean_x, mean_y, xx, yy, xy = (_window_means(v) for v in (x, y, x * x, y * y, x * y))
    squares, product, unbiased = mean_x**2 + mean_y**2, mean_x * mean_y, 49 / 48
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    brightness = (2 * product + c1) / (squares + c1)
    structure = (2 * unbiased * (xy - product) + c2) / (unbiased * (xx + yy - squares) + c2)
    return float((brightness * structure).mean())


def _window_means(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mean of each window that lies wholly inside the picture."""
    for _ in range(2):
        side = min(7, len(values))
        sums = np.cumsum(np.pad(values, ((1, 0), (0, 0))), axis=0)
        values = ((sums[side:] - sums[:-side]) / side).T
    return values
