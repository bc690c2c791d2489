"""The review loop in headless Chromium, by keyboard, timed inside the page."""

from __future__ import annotations

import json
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from common import DIMENSIONS, HOST, App, AppError, Reviewer, Scores
from playwright.sync_api import Page, sync_playwright
from playwright.sync_api import TimeoutError as BrowserTimeout

THINK_MS = 300
SETTLE_MS = 1000
SHOWN = "drawing-shown "
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}",
]

# State is kept in sessionStorage so that a full page load and an in-page swap are timed alike.
PROBE = """({selector, key, message}) => {
  if (window !== top || !location.protocol.startsWith("http")) return;
  const say = console.debug.bind(console);
  addEventListener("keydown", (event) => {
    if (event.key === key) sessionStorage.probeAt = performance.timeOrigin + event.timeStamp;
  }, true);
  const visible = (img) => {
    const box = img.getBoundingClientRect();
    return img.complete && box.width > 8 && box.height > 8 && box.top < innerHeight
      && box.bottom > 0 && img.checkVisibility({opacityProperty: true, visibilityProperty: true});
  };
  const watch = async () => {
    const img = [...document.querySelectorAll(selector)].find(visible);
    const source = img?.currentSrc;
    if (source && source !== sessionStorage.probeSource
        && await img.decode().then(() => true, () => false)) {
      await new Promise(requestAnimationFrame);
      sessionStorage.probeSource = source;
      const now = performance.timeOrigin + performance.now();
      say(message + (now - (sessionStorage.probeAt ?? performance.timeOrigin)));
    }
    requestAnimationFrame(watch);
  };
  requestAnimationFrame(watch);
}"""


class BrowserRun(NamedTuple):
    first_page_bytes: int
    waits_ms: list[float]
    submitted: list[Scores]


@contextmanager
def signed_in_page(app: App, reviewer: Reviewer) -> Iterator[Page]:
    chromium = shutil.which("chromium")
    if chromium is None:
        raise AppError("--browser needs chromium on PATH")
    key = app.submit_key.split("+")[-1]
    options = json.dumps({"selector": app.drawing_selector, "key": key, "message": SHOWN})
    jar = reviewer.http.cookies.jar
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=FLAGS) as browser,
    ):
        context = browser.new_context(
            viewport={"width": 1440, "height": 900}, service_workers="block"
        )
        context.add_cookies([{"name": c.name, "value": c.value or "", "url": app.url} for c in jar])
        context.add_init_script(f"({PROBE})({options})")
        yield context.new_page()


def count_transfers(app: App, page: Page) -> list[int]:
    """Return a list that grows by the size on the wire of each finished HTTP response."""
    sizes: list[int] = []
    over_http: set[str] = set()

    def started(event: dict[str, Any]) -> None:
        if event["request"]["url"].startswith(app.url):
            over_http.add(event["requestId"])

    def finished(event: dict[str, Any]) -> None:
        if event["requestId"] in over_http:
            sizes.append(int(event["encodedDataLength"]))

    devtools = page.context.new_cdp_session(page)
    devtools.on("Network.requestWillBeSent", started)
    devtools.on("Network.loadingFinished", finished)
    devtools.send("Network.enable")
    devtools.send("Network.setBlockedURLs", {"urls": list(app.blocked_urls)})
    return sizes


def next_drawing(page: Page) -> AbstractContextManager[Any]:
    return page.expect_console_message(lambda message: message.text.startswith(SHOWN))


def load_first_page(app: App, page: Page) -> int:
    sizes = count_transfers(app, page)
    with next_drawing(page):
        page.goto(app.url + app.review_path)
    with suppress(BrowserTimeout):
        page.wait_for_load_state("networkidle", timeout=5000)
    page.wait_for_timeout(SETTLE_MS)
    return sum(sizes)


def rate(app: App, page: Page, scores: Scores) -> float:
    page.wait_for_load_state("load")
    for key in app.score_keys(scores):
        page.keyboard.press(key, delay=30)
    page.locator(app.chosen_selector).nth(len(DIMENSIONS) - 1).wait_for(state="attached")
    page.wait_for_timeout(THINK_MS)
    with next_drawing(page) as shown:
        page.keyboard.press(app.submit_key)
    return float(shown.value.text.removeprefix(SHOWN))


def review(
    app: App, reviewer: Reviewer, plan: Iterable[Scores], seconds: float, screenshot: Path | None
) -> BrowserRun:
    with signed_in_page(app, reviewer) as page:
        run = BrowserRun(load_first_page(app, page), [], [])
        if screenshot:
            page.screenshot(path=screenshot)
        deadline = time.monotonic() + seconds
        for scores in plan:
            run.waits_ms.append(rate(app, page, scores))
            run.submitted.append(scores)
            if time.monotonic() > deadline:
                break
        page.wait_for_timeout(SETTLE_MS)
    return run
