"""Write a figure as SVG: its inks, its shading and its shadow."""

from collections.abc import Callable, Iterable

from scoring.probes.drawings.figures import Figure
from scoring.probes.drawings.shapes import Shape, bounds

INKS = {
    "dark": "#33293d",
    "white": "#fffdf8",
    "pink": "#ff9fb0",
    "red": "#e5484d",
    "gold": "#ffcf4d",
    "glass": "#a8e4f5",
    "steel": "#8d97ab",
    "wood": "#a9703f",
}
SUNLIGHT, SHADE = "#fffbe8", "#2b2150"

# Gives a group its id, if it is to have one, from the name that it ought to have.
Namer = Callable[[str], str | None]


def mix(color: str, other: str, share: float) -> str:
    pairs = zip(bytes.fromhex(color[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in pairs).hex()


def group(name: str | None, children: Iterable[str]) -> str:
    return "\n".join([f'<g id="{name}">' if name else "<g>", *children, "</g>"])


def gradient(name: str, start: complex, end: complex, colors: list[str]) -> str:
    stops = "".join(
        f'<stop offset="{index / (len(colors) - 1):g}" stop-color="{color}"/>'
        for index, color in enumerate(colors)
    )
    return (
        f'<linearGradient id="{name}" gradientUnits="userSpaceOnUse" x1="{start.real:.0f}" '
        f'y1="{start.imag:.0f}" x2="{end.real:.0f}" y2="{end.imag:.0f}">{stops}</linearGradient>'
    )


def painted(figure: Figure, light: complex, name_of: Namer) -> list[str]:
    """`light` is a unit step toward the light, or 0 for none."""
    box = bounds(figure.shapes)
    center = complex(*box.at(0.5, 0.5))
    reach = complex(light.real * box.width, light.imag * box.height) * 0.55
    coat, trim = (f"#{color}" for color in figure.palette.split())
    inks = INKS | {"coat": coat, "trim": trim}
    inks |= {"deep": mix(coat, SHADE, 0.2), "pale": mix(coat, SUNLIGHT, 0.6)}
    unit = box.height / 100
    gradients = {}

    def path(shape: Shape) -> str:
        color = ink = inks[shape.ink]
        if light and shape.ink != "dark":
            name = f"{figure.name}-{shape.ink}"
            colors = [mix(color, SUNLIGHT, 0.5), color, mix(color, SHADE, 0.45)]
            gradients[name] = gradient(name, center + reach, center - reach, colors)
            ink = f"url(#{name})"
        if shape.line_width:
            style = f'fill="none" stroke="{ink}" stroke-width="{shape.line_width * unit:.1f}"'
        elif shape.is_detail:
            style = f'fill="{ink}"'
        else:
            edge = mix(color, SHADE, 0.55)
            style = f'fill="{ink}" stroke="{edge}" stroke-width="{0.8 * unit:.1f}"'
        return f'<path d="{shape.path()}" {style}/>'

    parts = [group(name_of(name), map(path, shapes)) for name, shapes in figure.parts.items()]
    return ["<defs>", *gradients.values(), "</defs>", group(name_of(figure.name), parts)]


def shadow(figure: Figure, light: complex, *, airborne: bool) -> list[str]:
    """A pool on the ground, and the figure's own outline thrown on what is behind it."""
    box = bounds(figure.shapes)
    x, y = box.at(0.5 - 0.2 * light.real, 0.98 - 0.04 * light.imag + 0.08 * airborne)
    thrown = figure.moved(lambda point: point - light * 0.06 * box.height)
    solids = [shape for shape in thrown.shapes if not shape.is_detail and not shape.line_width]
    return [
        f'<filter id="{figure.name}-blur">'
        f'<feGaussianBlur stdDeviation="{box.height / 60:.1f}"/></filter>',
        f'<g fill="{SHADE}" opacity=".26" filter="url(#{figure.name}-blur)">',
        f'<ellipse cx="{x:.0f}" cy="{y:.0f}" rx="{box.width * 0.48:.0f}" '
        f'ry="{box.height * 0.07:.0f}"/>',
        *(f'<path d="{shape.path()}"/>' for shape in solids),
        "</g>",
    ]
