"""How well the scorer's pictures and boxes agree with Chromium's, on still drawings.

python benchmarks/scorecard_chromium.py OUTPUTS... [--only pictures|boxes] [--keep DIR]
"""

import argparse
import base64
import hashlib
import shutil
import tempfile
from collections import Counter
from copy import deepcopy
from pathlib import Path

from lxml import etree
from PIL import Image
from playwright.sync_api import sync_playwright

from scoring.formats.outputs import read_outputs
from scoring.svg.measure.box import Box
from scoring.svg.measure.counts import counts
from scoring.svg.measure.drawing import Drawing
from scoring.svg.measure.pixels import MISDRAWN, misdrawn_share
from scoring.svg.render.draw import has_cairo, pixels
from scoring.svg.render.seal import seal
from scoring.svg.render.values import Undrawable
from scoring.svg.reply import read_reply

# For each drawn element with an id, two boxes in viewBox units. `upright` is getBBox() under the
# element's matrix, which is too large for anything rotated. `tight` follows rotated outlines.
BOXES = """source => {
  const parsed = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  document.body.replaceChildren(parsed);
  const probe = parsed.appendChild(document.createElementNS(parsed.namespaceURI, "g"));
  const back = probe.getScreenCTM().inverse();
  const matrix = e => DOMMatrix.fromMatrix(back.multiply(e.getScreenCTM()));
  const unused = "defs, symbol, clipPath, mask, pattern, marker";
  const isDrawn = e => e instanceof SVGGraphicsElement && !e.closest(unused) && e.checkVisibility();
  const corners = e => {
    const {x, y, width, height} = e.getBBox(), m = matrix(e);
    if (!width && !height) return [];
    return [x, x + width].flatMap(x => [y, y + height].map(y => m.transformPoint({x, y})));
  };
  const outline = e => {
    if (!isDrawn(e)) return [];
    if (e.matches("g, a, svg, switch")) return [...e.children].flatMap(outline);
    const m = matrix(e);
    if (!(e instanceof SVGGeometryElement && (m.b || m.c) && corners(e).length)) return corners(e);
    const step = e.getTotalLength() / 200;
    return Array.from({length: 201}, (_, i) => e.getPointAtLength(i * step))
      .map(({x, y}) => m.transformPoint({x, y}));
  };
  const box = points => {
    const span = key => points.reduce(
      ([low, high], p) => [Math.min(low, p[key]), Math.max(high, p[key])], [Infinity, -Infinity]);
    const [[left, right], [top, bottom]] = [span("x"), span("y")];
    return [left, top, right - left, bottom - top];
  };
  const found = {};
  for (const e of parsed.querySelectorAll("[id]"))
    if (isDrawn(e) && corners(e).length) found[e.id] ??= {upright: box(corners(e))};
  // A <use> hides its copy from scripts, so put a real one in its place.
  for (let round = 0; round < 6; round++)
    for (const use of parsed.querySelectorAll("use")) {
      const target = document.getElementById(use.href.baseVal.slice(1));
      if (!isDrawn(use) || !target || target.matches("symbol, svg")) continue;
      const [outer, inner] = [probe.cloneNode(), probe.cloneNode()];
      for (const {name, value} of use.attributes) outer.setAttribute(name, value);
      inner.setAttribute("transform", `translate(${use.x.baseVal.value} ${use.y.baseVal.value})`);
      outer.appendChild(inner).append(target.cloneNode(true));
      inner.querySelectorAll("[id]").forEach(e => e.removeAttribute("id"));
      use.replaceWith(outer);
    }
  for (const id in found) {
    const e = document.getElementById(id), points = outline(e);
    if (!points.length || e.closest("text") || e.querySelector("text")) delete found[id];
    else found[id].tight = box(points);
  }
  return found;
}"""


def still_drawings(paths):
    for path in paths:
        for row in read_outputs(path, need_prompts=False):
            reading = read_reply(row.output)
            if reading.root is None or counts(reading.root)["animations"]:
                continue
            if "@keyframes" not in reading.source:
                yield f"{path.name} row {row.row}", reading.root


def browser_picture(page, root, size, folder):
    """The untouched drawing in an <img> of its own size, scaled as a whole to the picture's."""
    source = etree.tostring(root)
    file = folder / f"{hashlib.sha256(source).hexdigest()[:16]}.png"
    if not file.exists():
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.set_content(
            '<body style="margin: 0"><img style="display: block; width: 100vw; height: 100vh" '
            f'src="data:image/svg+xml;base64,{base64.b64encode(source).decode()}">'
        )
        page.screenshot(path=file, timeout=120_000)
    return Image.open(file).convert("RGB")


def compare_pictures(page, drawings, folder):
    misdrawn = {"resvg": [], "cairosvg": []} if has_cairo() else {"resvg": []}
    for name, root in drawings:
        drawing = Drawing(root)
        theirs = browser_picture(page, root, drawing.canvas.size, folder)
        for renderer, names in misdrawn.items():
            try:
                share = misdrawn_share(pixels(drawing.png(renderer)).convert("RGB"), theirs)
            except Undrawable:
                share = 1
            if share > MISDRAWN:
                names.append(f"{name} ({share:.0%})")
    for renderer, names in misdrawn.items():
        print(
            f"{renderer} misdraws {len(names)} of {len(drawings)}: {len(names) / len(drawings):.1%}"
        )
    print("resvg:", ", ".join(misdrawn["resvg"]))


def compare_boxes(page, drawings, *, name_everything):
    tally, missed = Counter(), Counter()
    page.set_content("<body>")
    for name, original in drawings:
        root = deepcopy(original)
        seal(root)
        for number, element in enumerate(root.iterdescendants("*") if name_everything else ()):
            element.set("id", element.get("id") or f"added-{number}")
        drawing = Drawing(root)
        ours = drawing.scene.boxes()
        drawing.canvas.frame(root)
        for part, theirs in page.evaluate(BOXES, etree.tostring(root, encoding="unicode")).items():
            tally["parts"] += 1
            for kind, box in theirs.items():
                # The margin gives a level line an area, so that it has an IoU.
                agrees = part in ours and ours[part].grown(0.01).iou(Box(*box).grown(0.01)) >= 0.95
                tally[kind] += agrees
                missed[name] += kind == "tight" and not agrees
    total = tally["parts"] or 1
    print(
        f"{'Every element' if name_everything else 'Elements with ids'}: {tally['parts']} parts; "
        f"IoU >= 0.95 for {tally['tight'] / total:.2%} of tight boxes "
        f"and {tally['upright'] / total:.2%} of upright ones."
    )
    print("Most misses:", (+missed).most_common(8))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs="+", type=Path)
    parser.add_argument("--only", choices=["pictures", "boxes"])
    parser.add_argument("--keep", type=Path, help="a folder that keeps Chromium's pictures")
    options = parser.parse_args()
    drawings = list(still_drawings(options.outputs))
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(offline=True)
        page.route("**/*", lambda route: route.abort())
        print(f"Chromium {browser.version}, {len(drawings)} still drawings")
        if options.only != "boxes":
            compare_pictures(page, drawings, options.keep or Path(scratch))
        if options.only != "pictures":
            compare_boxes(page, drawings, name_everything=False)
            compare_boxes(page, drawings, name_everything=True)


if __name__ == "__main__":
    main()
