"""The demo fills every page, so this also shows that it has every feature."""

import json
import re

import lxml.html
from axe_playwright_python.base import AXE_SCRIPT
from django.urls import resolve

from tests.crawling import FILES, one_of_each_page
from tests.faults.addresses import PAGES
from tests.making import grid

LOOKS = [("light", 1280), ("dark", 390)]
# No page of its own, or one that test_reviewing.py reaches by rating.
ELSEWHERE = re.compile(
    r"^/(healthz|review/(\{|undo|examples)|accounts/(demo|oidc)|runs/failed|decisions/gates)"
    r"|(progress|forecast|baseline|request|\.png)$"
)
FAULTS = """async () => {
    const {violations} = await axe.run({resultTypes: ["violations"], preload: false});
    const faults = violations.map(({id, nodes}) => `${id} at ${nodes[0].target}`);
    const scrolls = (box) => box.scrollWidth > box.clientWidth + 1;
    if (scrolls(document.documentElement)) faults.push("the page scrolls sideways");
    for (const table of document.querySelectorAll("table:not(.matrix)"))
        if (innerWidth < 640 && scrolls(table.parentElement)) faults.push("a table scrolls");
    for (const tile of document.querySelectorAll("a.tile"))
        if (tile.offsetWidth < 40) faults.push("an output is too small to see");
    return faults;
}"""


def behind_forms(workspace, http):
    """Addresses that only a form leads to. The list of jobs then links to some more."""

    def post(address, file=None, **fields):
        fields["csrfmiddlewaretoken"] = http.cookies["csrftoken"]
        return http.post(address, data=fields, files=file and {"file": ("sent", file)})

    with (workspace.home / "demo" / "evalhub.toml").open("a") as config:
        config.write('[judges.eye]\nmodel = "draw"\n')  # An estimate calls nothing.
    rows = "\n".join(map(json.dumps, grid(2))).encode()
    preview = post("/import/", rows, what="cases").url.path
    post(preview, name="suns")
    post("/sets/import", b"no zip")
    terms = {"input": "prompt", "check": "basis", "kind": "text", "first_index": 0}
    post(post("/sets/collect/", rows).url.path, whole="False", size=2, seed=1, **terms)
    invitation = lxml.html.fromstring(post("/people/").content).xpath("//input[@readonly]/@value")
    return [
        preview,
        post("/sets/collect/", rows).url.path,
        invitation[0].removeprefix(workspace.url),
        "/judges/start/?judge=eye&study=1&scope=checkup",
        "/runs/new/?set=drawings@1&model=draw&templates=-&samples=1",
        "/accounts/login/",
    ]


def routes(addresses):
    return {resolve(address.partition("?")[0]).route for address in addresses}


def every_route():
    listed = (page for rule, pages in PAGES.items() if "POST" not in rule for page in pages)
    pages = [page for page in listed if not (FILES.search(page) or ELSEWHERE.search(page))]
    return routes(re.sub(r"\{\w+\}", "1", page.replace("{folder}", "0" * 32)) for page in pages)


def test_every_page_passes_axe_and_fits_a_phone(workspace, new_page):
    link, http, page = workspace.start("demo"), workspace.client(), new_page(workspace)
    tour = lxml.html.fromstring(http.get(link).content).xpath("//*[@id='tour']//a/@href")
    addresses = one_of_each_page(http, ["/", *tour, *behind_forms(workspace, http)]).values()
    assert not every_route() - routes(addresses)
    page.add_init_script(AXE_SCRIPT)
    page.goto(link)
    faults = []

    def look(name):
        for theme, width in LOOKS:
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size({"width": width, "height": 800})
            page.evaluate("dispatchEvent(new Event('resize'))")  # Now, not at the next frame.
            faults.extend(f"{name}, {theme}: {fault}" for fault in page.evaluate(FAULTS))

    for address in [*addresses, "/nowhere"]:
        page.goto(address)
        assert "Simulated data" in page.inner_text(".top"), address
        look(address)

    assert not faults, "\n".join(faults)
    page.goto(next(address for address in tour if "/bias/" in address))  # It has two headers.
    assert page.locator(".cards td:has(.pill)").first.get_attribute("data-label") == "Verdict"
    assert all(http.get(address).is_success for address in tour)
    assert "Traceback" not in workspace.log.read_text()
