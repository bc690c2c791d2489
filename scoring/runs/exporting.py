from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from scoring.runs.models import Output, decode_reply

OUTPUT_FIELDS = {
    "item": "item",
    "case": "case__name",
    "model": "run__model",
    "sample": "sample",
    "kind": "case__kind",
    "prompt": "case__prompt",
    "expect": "case__expect",
    "tags": "tags",
    "latency_ms": "latency_ms",
    "cost_usd": "cost_usd",
    "output": "reply__body",
}


def output_rows(outputs: QuerySet[Output]) -> Iterator[dict[str, Any]]:
    rows = outputs.filter(run__ready=True).order_by("id").values_list(*OUTPUT_FIELDS.values())
    for *values, body in rows.iterator(chunk_size=200):
        yield dict(zip(OUTPUT_FIELDS, (*values, decode_reply(body)), strict=True))
