"""Turn scene templates and a seed into rows of the cases table."""

from collections.abc import Iterator
from hashlib import sha256
from math import prod
from typing import NamedTuple

from scoring.errors import BadInput
from scoring.probes.balance import balanced
from scoring.probes.chance import Chance
from scoring.probes.layout import Box, Light, Region, direction, place_object, place_subject
from scoring.probes.templates import Layering, Subject, Templates, read_templates

# How far a width-to-height ratio may be from the one that the prompt gives, as a factor.
ASPECT_SLACK = 1.25


class Scene(NamedTuple):
    subject: str
    layering: Layering
    pose: str
    light: Light
    region: Region
    object: str
    canvas: tuple[int, int]


def generate(count: int, seed: int, templates: bytes | None = None) -> Iterator[dict]:
    """Bad input is refused at the call, before any row is read."""
    book = read_templates(templates)
    # Sorted, so that the order of a file's keys doesn't change its cases.
    parameters: list[list] = [
        sorted(book.subjects),
        sorted(book.layerings),
        sorted(book.poses),
        sorted(book.lights),
        sorted(book.regions),
        sorted(book.objects),
        sorted(book.canvases),
    ]
    most = prod(map(len, parameters))
    if not 1 <= count <= most:
        raise BadInput(
            f"The count must be from 1 to {most:,}, the number of different scenes that "
            f"the templates give. It was {count:,}."
        )
    chance = Chance(seed)
    return (_case(Scene(*row), book, seed, chance) for row in balanced(parameters, count, chance))


def _case(scene: Scene, book: Templates, seed: int, chance: Chance) -> dict:
    subject = book.subjects[scene.subject]
    frame = Box(0, 0, *scene.canvas)
    in_front = scene.layering == "in-front"
    subject_box = place_subject(frame, subject.aspect, scene.region, chance)
    roomier_side = -direction(scene.region)[0] or chance.pick([-1, 1])
    object_box = place_object(
        frame, book.objects[scene.object].aspect, subject_box, side=roomier_side, in_front=in_front
    )
    words = _words(scene, book, subject_box, object_box)
    prompt = book.prompt.format_map(words)
    pair = [scene.object, scene.subject]
    return {
        "case": f"probe-{scene.subject}-{sha256(f'{seed}/{prompt}'.encode()).hexdigest()[:12]}",
        "prompt": prompt,
        "kind": "svg",
        "expect": {
            "viewbox": list(frame),
            "parts": [
                _boxed_part(scene.subject, subject_box, weight=2),
                _boxed_part(scene.object, object_box, weight=1),
                *(_named_part(name, subject) for name in subject.parts),
            ],
            "anchor": {"part": scene.subject, "region": scene.region},
            "in_front": [pair if in_front else pair[::-1]],
            "light": scene.light,
            "basis": book.basis.format_map(words),
        },
        "tags": {
            **book.tags,
            **scene._asdict(),
            "canvas": f"{frame.width}x{frame.height}",
            "difficulty": _difficulty(subject),
            "seed": str(seed),
        },
        "origin": "generated",
    }


def _words(scene: Scene, book: Templates, subject_box: Box, object_box: Box) -> dict[str, str]:
    subject = book.subjects[scene.subject]
    box = "x={}, y={}, width={}, height={}"
    return {
        "subject": subject.phrase,
        "subject_id": scene.subject,
        "subject_box": box.format(*subject_box),
        "parts": ", ".join(
            book.round_part.format(part=f'"{name}"') if name in subject.round else f'"{name}"'
            for name in subject.parts
        ),
        "pose": book.poses[scene.pose],
        "region": book.regions[scene.region],
        "object": book.objects[scene.object].phrase,
        "object_id": scene.object,
        "object_box": box.format(*object_box),
        "layering": book.layerings[scene.layering],
        "light": book.lights[scene.light],
        "viewbox": "0 0 {} {}".format(*scene.canvas),
    }


def _boxed_part(name: str, box: Box, *, weight: int) -> dict:
    aspect = _around(box.width / box.height)
    return {"name": name, "box": list(box), "weight": weight, "aspect": aspect}


def _named_part(name: str, subject: Subject) -> dict:
    return {"name": name, "weight": 1} | ({"aspect": _around(1)} if name in subject.round else {})


def _around(aspect: float) -> list[float]:
    return [round(aspect / ASPECT_SLACK, 2), round(aspect * ASPECT_SLACK, 2)]


def _difficulty(subject: Subject) -> str:
    parts = len(subject.parts)
    return "easy" if parts < 4 else "medium" if parts == 4 else "hard"
