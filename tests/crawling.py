"""Finding one page of each kind by following links, so that a new page is never left out."""

import re
from collections import deque
from urllib.parse import urldefrag, urljoin, urlsplit

import lxml.html

# Downloads and pictures, which are not pages.
FILES = re.compile(r"/(export|report|reply|yaml|drawing|reference|static|api)\b")


def kind_of(address):
    parts = urlsplit(address)
    tab = re.search(r"\btab=\w+", parts.query)
    return re.sub(r"[0-9a-f-]{36}|\d+", "N", parts.path) + (f"?{tab[0]}" if tab else "")


def one_of_each_page(http, start=("/",)):
    """Addresses by kind. Only the first page of a kind is read for further links."""
    found, waiting, seen = {}, deque(start), set(map(kind_of, start))
    while waiting:
        address = waiting.popleft()
        response = http.get(address)
        if response.status_code != 400:  # A refusal is a page too: the demo can call no model.
            response.raise_for_status()
        if "attachment" in response.headers.get("Content-Disposition", ""):
            continue
        if not response.headers["Content-Type"].startswith("text/html"):
            continue
        found[kind_of(address)] = address
        for link in lxml.html.fromstring(response.content).xpath("//a/@href"):
            link = urldefrag(urljoin(address, link)).url
            if link.startswith("/") and not FILES.search(link) and kind_of(link) not in seen:
                seen.add(kind_of(link))
                waiting.append(link)
    return found
