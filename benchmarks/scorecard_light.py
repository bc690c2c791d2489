"""How often the lighting line is right, wrong and undecided on scenes whose light is known.

Each lit scene is scored twice: asked for its true light, where it should pass, and asked for a
side at least 90 degrees away, where it should fail. An unlit scene should get no pass.

python benchmarks/scorecard_light.py [OUTPUTS...] [--only NAME] [--count N] [--seed S]
"""

import argparse
import random
from collections import Counter, defaultdict
from colorsys import hls_to_rgb
from pathlib import Path

from lxml import etree

from scoring.formats.outputs import read_outputs
from scoring.probes.drawings import Flaw, draw
from scoring.probes.generate import generate
from scoring.svg.measure.light import SIDES, angle
from scoring.svg.render.values import SVG, colour, spell
from scoring.svg.reply import read_reply
from scoring.svg.scorecard.batch import Task, score_all

STYLES = ("linear", "radial", "overlay", "highlight", "two-tone", "drop shadow", "ground shadow")


def tone(rgb, amount):
    """Mixed with white, or with black if `amount` is negative."""
    return spell((*(c + abs(amount) * ((amount > 0) - c) for c in rgb[:3]), 1))


def gradient(name, kind, light, near, far):
    x, y = light.real / 2, light.imag / 2
    place = {
        "linear": f'x1="{0.5 + x}" y1="{0.5 + y}" x2="{0.5 - x}" y2="{0.5 - y}"',
        "radial": f'cx="{0.5 + 0.4 * x}" cy="{0.5 + 0.4 * y}" r="0.75"',
    }[kind]
    stops = f'<stop stop-color="{near}"/><stop offset="1" stop-color="{far}"/>'
    tag = f"{kind}Gradient"
    return f'<{tag} xmlns="{SVG[1:-1]}" id="{name}" {place}>{stops}</{tag}>'


def blob(chance, style, light, number, x, y, rx, ry):
    rgb = hls_to_rgb(chance.random(), chance.uniform(0.3, 0.75), chance.uniform(0, 0.9))
    depth = chance.uniform(0.15, 0.5)

    def oval(fill, shift=0.0, scale=1.0):
        centre = f'cx="{x + shift * light.real * rx}" cy="{y + shift * light.imag * ry}"'
        return f'<ellipse {centre} rx="{rx * scale}" ry="{ry * scale}" fill="{fill}"/>'

    flat, paint = oval(tone(rgb, 0)), oval(f"url(#g{number})")
    if style in ("linear", "radial"):
        return gradient(f"g{number}", style, light, tone(rgb, depth), tone(rgb, -depth)) + paint
    if style == "overlay":
        return (
            gradient(f"g{number}", "linear", light, "#0000", spell((0, 0, 0, depth))) + flat + paint
        )
    if style == "highlight":
        return flat + oval(spell((1, 1, 1, depth + 0.1)), 0.4, 0.35)
    if style == "two-tone":
        return oval(tone(rgb, -depth / 1.5)) + oval(tone(rgb, 0), 0.14, 0.8)
    return flat


def blobs(chance, count):
    """Creatures of two ovals, each lit in one style. The thresholds were chosen on these."""
    for _ in range(count):
        style = chance.choice([*STYLES, "unlit"])
        side = chance.choice([s for s in SIDES if style != "ground shadow" or "bottom" not in s])
        light, (x, y) = SIDES[side], (chance.uniform(140, 260) for _ in range(2))
        rx, ry, facing = chance.uniform(45, 100), chance.uniform(40, 80), chance.choice([-1, 1])
        head = x + facing * rx * 0.7, y - ry * 0.8
        shift = -light.real * rx * chance.uniform(0.3, 0.7) if style == "ground shadow" else 0
        reply = f"""<svg xmlns="{SVG[1:-1]}" viewBox="0 0 400 400">
          {gradient("sky", "linear", -1j, "#58c", "#def")}
          <filter id="f" x="-1" y="-1" width="3" height="3">
            <feDropShadow dx="{-6 * light.real}" dy="{-6 * light.imag}" flood-opacity=".4"/>
          </filter>
          <rect width="400" height="400" fill="url(#sky)"/>
          <rect y="{y + ry / 2}" width="400" height="400" fill="#7b5"/>
          <ellipse cx="{x + shift}" cy="{y + ry}" rx="{rx}" ry="{ry / 5}" opacity=".25"/>
          <g id="subject" {'filter="url(#f)"' * (style == "drop shadow")}>
            {blob(chance, style, light, 1, x, y, rx, ry)}
            {blob(chance, style, light, 2, *head, rx / 2, ry / 2)}
            <circle cx="{head[0] + facing * 8}" cy="{head[1] - 4}" r="4"/></g></svg>"""
        yield f"blobs, {style}", reply, {}, None if style == "unlit" else side


def probes(chance, count):
    """The simulated model's drawings of generated cases."""
    for case in generate(count, chance.randrange(1000)):
        expect = {"anchor": case["expect"]["anchor"]}
        yield "probes", draw(case, seed=1, flaws=[]).reply, expect, case["expect"]["light"]
        yield "probes, unlit", draw(case, seed=1, flaws=[Flaw.NO_LIGHT]).reply, expect, None


def relit(chance, paths):
    """Real drawings in flat colours: as they are, and with each fill made a gradient."""
    for row in (row for path in paths for row in read_outputs(path, need_prompts=False)):
        reading = read_reply(row.output)
        if reading.root is None or any(
            w in reading.source for w in ("Gradient", "filter", "<text")
        ):
            continue
        filled = [each for each in reading.root.iter("*") if colour(each.get("fill", ""))]
        if len(filled) < 8:
            continue
        yield "real, flat", reading.source, {}, None
        side, kind = chance.choice(list(SIDES)), chance.choice(["linear", "radial"])
        for number, element in enumerate(filled):
            near, far = (tone(colour(element.get("fill")), amount) for amount in (0.2, -0.2))
            lit = gradient(f"lit{number}", kind, SIDES[side], near, far)
            reading.root.append(etree.fromstring(lit))
            element.set("fill", f"url(#lit{number})")
        yield "real, relit", etree.tostring(reading.root, encoding="unicode"), {}, side


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs="*", type=Path)
    parser.add_argument("--only", choices=["blobs", "probes", "real"])
    parser.add_argument("--count", type=int, default=240)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    sources = {
        "blobs": blobs(chance, options.count),
        "probes": probes(chance, options.count),
        "real": relit(chance, options.outputs),
    }
    trials = []
    for source in [options.only] if options.only else sources:
        for name, reply, expect, side in sources[source]:
            others = [s for s in SIDES if not side or angle(SIDES[s], SIDES[side]) > 89]
            for asked in filter(None, (side, chance.choice(others))):
                trials.append((name, asked == side, Task(reply, expect | {"light": asked})))

    tallies = defaultdict(Counter)
    for (name, should_pass, _), card in zip(trials, score_all(t[2] for t in trials), strict=True):
        passed = card.lines["lighting"].passed
        tallies[name]["undecided" if passed is None else passed == should_pass] += 1
    print(f"{'scenes':24}{'trials':>8}{'right':>8}{'wrong':>8}{'undecided':>11}")
    for name, tally in sorted(tallies.items()):
        right, wrong, undecided = (tally[key] / tally.total() for key in (True, False, "undecided"))
        print(f"{name:24}{tally.total():8}{right:8.1%}{wrong:8.1%}{undecided:11.1%}")


if __name__ == "__main__":
    main()
