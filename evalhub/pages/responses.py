"""Pieces that several pages share."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from scoring.errors import BadInput

# Opened by itself, a drawing can run nothing and load nothing.
DRAWING_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:"
)
SVG = "image/svg+xml"
TYPES = {
    "json": "application/json",
    "csv": "text/csv",
    "jsonl": "application/jsonl",
    "yaml": "text/yaml",
    "html": "text/html",
}


class Form(forms.Form):
    """Its labels end without a colon, like those that templates write."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.label_suffix = ""


def picture(body: bytes | None, content_type: str = SVG) -> HttpResponse:
    if body is None:
        raise Http404
    headers = {"Content-Security-Policy": DRAWING_POLICY, "Cache-Control": "private, max-age=600"}
    return HttpResponse(body, content_type=content_type, headers=headers)


def download(chunks: Iterable[bytes], name: str, extension: str) -> StreamingHttpResponse:
    filename = f"{slugify(name, allow_unicode=True) or 'evalhub'}.{extension}"
    return StreamingHttpResponse(
        chunks,
        content_type=f"{TYPES.get(extension, 'text/plain')}; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, filename)},
    )


def table_format(request: HttpRequest) -> Any:
    return "jsonl" if request.GET.get("format") == "jsonl" else "csv"


def page_of(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def number(text: str | None, default: int = 0) -> int:
    """An id or a position from a query string or a hidden input."""
    return int(text) if text and text.isdecimal() and len(text) < 18 else default


def numbers(texts: Iterable[str]) -> list[int]:
    return [number(text) for text in texts]


def cleaned(form: forms.Form) -> dict[str, Any]:
    """The form's values, or its first mistake as a refusal."""
    if not form.is_bound:
        raise BadInput("The form is empty.")
    for name, errors in form.errors.items():
        raise BadInput(
            f"{form[name].label}: {errors[0]}" if name in form.fields else str(errors[0])
        )
    return form.cleaned_data
