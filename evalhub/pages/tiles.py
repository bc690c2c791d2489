"""Outputs as a lead's pages show them: each with its ratings, unless it is covered."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from annotation.studies import cover
from evalhub.pages.access import Request
from scoring.judges.halves import veil
from scoring.ratings.models import Item, Rating
from scoring.runs.models import Output


@dataclass(frozen=True)
class Tile:
    output: Output | None
    covered: bool = False


@dataclass(frozen=True)
class RatedTile(Tile):
    item: Item | None = None
    ratings: tuple[Rating, ...] = ()


def tiles(request: Request, outputs: Iterable[Output]) -> list[Tile]:
    outputs = list(outputs)
    covered = cover.show(request.user.rater_id, (output.pk for output in outputs))
    return [Tile(output, output.pk in covered) for output in outputs]


def rated_tiles(request: Request, item_ids: Iterable[int]) -> list[RatedTile]:
    ids = list(item_ids)
    related = ("output__case", "output__run", "ruling", "population__rubric", "population__study")
    items = Item.objects.select_related(*related).in_bulk(ids)
    covered = cover.show(request.user.rater_id, filter(None, (i.output_id for i in items.values())))
    ratings = defaultdict(list)
    hides = veil().hides  # A judge's held-out scores, while its prompt is being tuned.
    current = Rating.objects.filter(item__in=ids, current=True).select_related("rater")
    for rating in current.order_by("rater__is_judge", "rater__name"):
        if not hides(rating.rater.name, items[rating.item_id].case_name):
            ratings[rating.item_id].append(rating)
    return [
        RatedTile(item.output, True, item)
        if item.output_id in covered
        else RatedTile(item.output, False, item, tuple(ratings[item.pk]))
        for item in map(items.__getitem__, ids)
    ]
