"""Turn scene templates and a seed into rows of the cases table."""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from math import prod
from typing import Any, NamedTuple

from scoring.errors import BadInput
from scoring.probes.balance import balanced
from scoring.probes.chance import Chance
from scoring.probes.layout import Box, Light, Region, direction, place_object, place_subject
from scoring.probes.templates import Layering, Subject, Templates, read_templates

# How far a width-to-height ratio may be from the one that the prompt gives, as a factor.
ASPECT_SLACK = 1.25
MOST_ATTEMPTS = 200
KIND_TAGS = ("input", "language")  # These tell apart templates that word the same scenes.

Cell = Mapping[str, str | None]  # Tags and their values; None for a tag that must be missing.


class Scene(NamedTuple):
    subject: str
    layering: Layering
    pose: str
    light: Light
    region: Region
    object: str
    canvas: tuple[int, int]


def generate(
    count: int, seed: int, templates: bytes | None = None, cell: Cell | None = None
) -> Iterator[dict]:
    """With `cell`, only cases that have those tags. Bad input is refused at the call.

    No case names its seed: that would give away its whole batch, private cases and all.
    """
    book = read_templates(templates)
    parameters = _parameters(book, cell or {})
    most = prod(map(len, parameters))
    if not most:
        raise BadInput("The templates make no case with those tags.")
    if not 1 <= count <= most:
        raise BadInput(
            f"The count must be from 1 to {most:,}, the number of different scenes that "
            f"the templates give. It was {count:,}."
        )
    chance = Chance(seed)
    return (_case(Scene(*row), book, seed, chance) for row in balanced(parameters, count, chance))


def scenes_in(cell: Cell, templates: bytes | None = None) -> int:
    """How many different scenes have these tags."""
    return prod(map(len, _parameters(read_templates(templates), cell)))


def can_renew(tags: Mapping[str, str], templates: bytes | None = None) -> bool:
    """Whether a case with these tags could have come from these templates."""
    book = read_templates(templates)
    return all(
        tags.get(field, "") in map(_as_tag, values) for field, values in _choices(book).items()
    ) and all(tags.get(key, value) == value for key, value in book.tags.items() if key in KIND_TAGS)


def renew(
    old: Sequence[Mapping[str, str]], seed: int, templates: bytes | None, used: set[str]
) -> Iterator[dict]:
    """A fresh case for each of these tags, with a prompt that is not in `used`, and joins it.

    Each keeps its subject, and so its difficulty, and every tag that isn't part of the scene. The
    other parameters are shuffled among the cases, so each value is used as often as it was.
    """
    book, chance = read_templates(templates), Chance("renew", seed)
    columns = []
    for field, values in _choices(book).items():
        by_tag = {_as_tag(value): value for value in values}
        column = [by_tag[tags[field]] for tags in old]
        columns.append(column if field == "subject" else chance.shuffled(column))
    for tags, row in zip(old, zip(*columns, strict=True), strict=True):
        attempts = (_case(Scene(*row), book, seed, chance) for _ in range(MOST_ATTEMPTS))
        if not (case := next((each for each in attempts if each["prompt"] not in used), None)):
            raise BadInput("The templates have run out of new scenes. Give them more choices.")
        used.add(case["prompt"])
        scene = {key: case["tags"][key] for key in Scene._fields}
        yield case | {"tags": {**tags, **scene}}


def _choices(book: Templates) -> dict[str, Any]:
    """By the fields of a scene."""
    values = (book.subjects, book.layerings, book.poses, book.lights, book.regions, book.objects)
    return dict(zip(Scene._fields, (*values, book.canvases), strict=True))


def _parameters(book: Templates, cell: Cell) -> list[list]:
    """Sorted, so that the order of a file's keys doesn't change its cases."""
    choices = {field: sorted(values) for field, values in _choices(book).items()}
    for key, wanted in cell.items():
        if key in choices:
            choices[key] = [value for value in choices[key] if _as_tag(value) == wanted]
        elif key == "difficulty":
            subjects = choices["subject"]
            choices["subject"] = [s for s in subjects if _difficulty(book.subjects[s]) == wanted]
        elif book.tags.get(key) != wanted:
            return [[]]
    return list(choices.values())


def _as_tag(value: str | tuple[int, int]) -> str:
    return value if isinstance(value, str) else "{}x{}".format(*value)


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
            "canvas": _as_tag(scene.canvas),
            "difficulty": _difficulty(subject),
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
