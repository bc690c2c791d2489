"""The demo fills every page, so this also shows that it has every feature."""

from axe_playwright_python.sync_playwright import Axe

from tests.crawling import one_of_each_page

LOOKS = [("light", 1280), ("dark", 390)]


def test_every_page_passes_axe_and_fits_a_phone(workspace, new_page):
    link, http, page, axe = workspace.start("demo"), workspace.client(), new_page(workspace), Axe()
    assert "simulated" in http.get(link).text
    page.goto(link)
    pages, faults = one_of_each_page(http), []

    for address in [*pages.values(), "/accounts/login/"]:
        page.goto(address)
        for theme, width in LOOKS:
            page.emulate_media(color_scheme=theme)
            page.set_viewport_size({"width": width, "height": 800})
            for fault in axe.run(page).response["violations"]:
                faults.append(f"{address} {theme}: {fault['id']} at {fault['nodes'][0]['target']}")
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults.append(f"{address}: wider than {width} px")

    assert len(pages) > 40
    assert not faults, "\n".join(faults)
    assert "Traceback" not in workspace.log.read_text()
