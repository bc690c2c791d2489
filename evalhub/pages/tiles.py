"""Outputs as a lead's pages show them: each with its ratings, unless it is covered."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import BinaryField
from django.db.models.functions import Substr

from annotation.studies import cover
from evalhub.pages.access import Request
from evalhub.pages.tags import at
from scoring.formats.cells import storable
from scoring.judges.halves import veil
from scoring.ratings.models import Item, Rating
from scoring.runs.models import Output, Reply

EXCERPT_BYTES = 600


@dataclass(frozen=True)
class Tile:
    output: Output | None
    covered: bool = False
    excerpt: str = ""  # How a text begins.


@dataclass(frozen=True)
class Line:
    """What each rater gave on one dimension."""

    place: int
    dimension: str
    given: list[tuple[Rating, int | None]]

    @property
    def people(self) -> list[int]:
        counted = (s for r, s in self.given if not (r.rater.is_judge or r.set_aside))
        return [score for score in counted if score is not None]

    def by(self, judge: str | None) -> int | None:
        return next((score for rating, score in self.given if rating.rater.name == judge), None)

    def gap(self, judge: str | None = None) -> int:
        """The widest one among people, or between them and a judge."""
        others = [score for score in [self.by(judge)] if score is not None] or self.people
        return max((abs(a - b) for a in self.people for b in others), default=0)


@dataclass(frozen=True, kw_only=True)
class RatedTile(Tile):
    item: Item
    ratings: tuple[Rating, ...]

    @property
    def lines(self) -> list[Line]:
        return [
            Line(place, dimension.name, [(r, at(r.scores, place)) for r in self.ratings])
            for place, dimension in enumerate(self.item.population.rubric.spec.dimensions)
        ]


def tiles(request: Request, outputs: Iterable[Output]) -> list[Tile]:
    outputs = list(outputs)
    ids = {output.pk for output in outputs}
    covered = cover.show(request.user.rater_id, ids)
    texts = Reply.objects.filter(output__in=ids - covered, output__case__kind="text")
    starts = texts.values_list("pk", Substr("body", 1, EXCERPT_BYTES, output_field=BinaryField()))
    excerpts = {pk: storable(str(start or b"", "utf-8", "ignore")) for pk, start in starts}
    return [Tile(output, output.pk in covered, excerpts.get(output.pk, "")) for output in outputs]


def rated_tiles(request: Request, item_ids: Iterable[int]) -> list[RatedTile]:
    ids = list(item_ids)
    related = ("output__case", "output__run", "ruling", "population__rubric", "population__study")
    items = Item.objects.select_related(*related).in_bulk(ids)
    faces = {t.output: t for t in tiles(request, filter(None, (i.output for i in items.values())))}
    ratings = defaultdict(list)
    hides = veil().hides  # A judge's held-out scores, while its prompt is being tuned.
    current = Rating.objects.filter(item__in=ids, current=True).select_related("rater")
    for rating in current.order_by("rater__is_judge", "rater__name"):
        if not hides(rating.rater.name, items[rating.item_id].case_name):
            ratings[rating.item_id].append(rating)
    rated = []
    for item in (items[pk] for pk in ids):
        face = faces.get(item.output, Tile(None))
        shown = () if face.covered else tuple(ratings[item.pk])
        rated.append(RatedTile(**vars(face), item=item, ratings=shown))
    return rated
