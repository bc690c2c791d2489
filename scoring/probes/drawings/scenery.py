"""The backdrop: sky, sun, hills, ground and what grows there."""

from scoring.probes.chance import Chance
from scoring.probes.drawings.figures import art
from scoring.probes.drawings.paint import SUNLIGHT, gradient
from scoring.probes.layout import Box


class Scenery:
    """Each method gives layers of SVG by name, from back to front."""

    def __init__(self, frame: Box, horizon: float, chance: Chance) -> None:
        self.frame, self.horizon, self.chance = frame, horizon, chance
        self.setting = chance.pick(list(art("settings")["settings"].values()))
        self.unit = min(frame.width, frame.height) / 100

    def bare(self) -> dict[str, list[str]]:
        return {
            "sky": [self._band("sky", 0, self.frame.height, shaded=False)],
            "ground": [self._band("ground", self.horizon, self.frame.height, shaded=False)],
        }

    def rich(self, light: complex) -> dict[str, list[str]]:
        between, horizon, unit = self.chance.between, self.horizon, self.unit
        drifting, skyline = [self.setting["drifting"]], [self.setting["skyline"]]
        clouds = self._scatter(drifting, 4, 10 * unit, max(12 * unit, horizon - 16 * unit), 0.9)
        depth = self.frame.height - horizon
        plants = self.setting["plants"].split()
        return {
            "sky": [self._band("sky", 0, horizon + 1), *self._sun(light), *clouds],
            "hills": [self._hills(between(18, 26), 0.55), self._hills(between(8, 14), 1)],
            "ground": [self._band("ground", horizon, self.frame.height)],
            "skyline": self._scatter(skyline, 6, horizon + unit / 2, horizon + 3 * unit, 1.1),
            "plants": self._scatter(
                plants, round(depth / unit / 3), horizon + 8 * unit, self.frame.height, 0.6
            ),
            "glow": self._glow(light),
        }

    def _band(self, name: str, top: float, bottom: float, *, shaded: bool = True) -> str:
        colors = [f"#{color}" for color in self.setting[name].split()]
        rect = f'<rect y="{top:.0f}" width="{self.frame.width}" height="{bottom - top:.0f}" fill='
        if not shaded:
            return f'{rect}"{colors[0]}"/>'
        fade = gradient(f"{name}-fade", top * 1j, bottom * 1j, colors)
        return f'{fade}{rect}"url(#{name}-fade)"/>'

    def _hills(self, height: float, opacity: float) -> str:
        width, base = self.frame.width, self.horizon + 1
        a, b, c, d = (base - self.chance.between(0.1, 1) * height * self.unit for _ in range(4))
        return (
            f'<path d="M0 {base:.0f}V{a:.0f}Q{width * 0.2:.0f} {b - 6 * self.unit:.0f} '
            f"{width * 0.45:.0f} {(b + base) / 2:.0f}Q{width * 0.7:.0f} {c - 8 * self.unit:.0f} "
            f'{width} {d:.0f}V{base:.0f}Z" fill="#{self.setting["far"]}" opacity="{opacity}"/>'
        )

    def _sun(self, light: complex) -> list[str]:
        if not light or light.imag > 0:  # A light from below has no place in the sky.
            return []
        x = self.frame.width / 2 + round(light.real) * (self.frame.width / 2 - 11 * self.unit)
        y = 10 * self.unit if light.imag else max(10 * self.unit, self.horizon - 24 * self.unit)
        return [
            f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius * self.unit:.0f}" fill="#fff3b8" '
            f'opacity="{opacity}"/>'
            for radius, opacity in [(9.5, 0.3), (6.5, 1)]
        ]

    def _glow(self, light: complex) -> list[str]:
        if not light:
            return []
        return [
            f'<radialGradient id="glow-fade" cx="{0.5 + round(light.real) / 2}" '
            f'cy="{0.5 + round(light.imag) / 2}" r=".7">'
            f'<stop stop-color="{SUNLIGHT}" stop-opacity=".5"/>'
            f'<stop offset="1" stop-color="{SUNLIGHT}" stop-opacity="0"/></radialGradient>',
            f'<rect width="{self.frame.width}" height="{self.frame.height}" '
            'fill="url(#glow-fade)"/>',
        ]

    def _scatter(
        self, props: list[str], count: int, top: float, bottom: float, size: float
    ) -> list[str]:
        """One to a column and one to a row, so that they spread out."""
        placed = []
        for row, column in enumerate(self.chance.shuffled(range(count))):
            x = self.frame.width * (column + self.chance.between(0.2, 0.8)) / count
            y = top + (bottom - top) * (row + 0.5) / count
            scale = size * self.unit * self.chance.between(0.75, 1.25)
            prop = art("settings")["props"][self.chance.pick(props)]
            placed.append(
                f'<g transform="translate({x:.0f} {y:.0f}) scale({scale:.1f})">{prop}</g>'
            )
        return placed
