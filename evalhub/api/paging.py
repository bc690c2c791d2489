"""`limit` and `offset` in; `items`, `count` and the next page's address out."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from django.db.models import QuerySet
from django.http import HttpRequest
from ninja import Field, Schema

T = TypeVar("T")
MAX_PAGE = 1000
MAX_ID = 2**31 - 1


class Paging(Schema):
    limit: int = Field(100, ge=1, le=MAX_PAGE)
    offset: int = Field(0, ge=0, le=MAX_ID)


class Page(Schema, Generic[T]):
    items: list[T]
    count: int = Field(description="Of all pages together.")
    next: str | None = Field(description="The next page's path and query, if there is one.")


def page(
    request: HttpRequest, paging: Paging, rows: Any, present: Callable[[Any], Iterable[Any]] = list
) -> dict[str, Any]:
    """One page of a list or an ordered query. `present` is given that page's rows alone."""
    count = rows.count() if isinstance(rows, QuerySet) else len(rows)
    end = paging.offset + paging.limit
    query = request.GET.copy()
    query["offset"] = str(end)
    return {
        "items": list(present(rows[paging.offset : end])),
        "count": count,
        "next": f"{request.path}?{query.urlencode()}" if end < count else None,
    }
