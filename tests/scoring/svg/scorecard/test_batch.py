import itertools
import subprocess
import sys
import threading
import time

import psutil
import pytest
from PIL import Image

from scoring.errors import BadInput
from scoring.svg.scorecard import batch
from scoring.svg.scorecard.batch import Caps, Task, score_all

SLOW = (
    '<svg viewBox="0 0 9 9"><filter id="f">'
    '<feTurbulence baseFrequency=".1" numOctaves="9"/></filter>'
    + '<rect width="9" height="9" filter="url(#f)"/>' * 2000
    + "</svg>"
)
# Each nested layer is a buffer of its own, many times the picture's size.
GREEDY = (
    '<svg viewBox="0 0 9 9">'
    + '<g opacity=".9"><path d="M-99-99 99 99" stroke="red"/>' * 200
    + "</g>" * 200
    + "</svg>"
)
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces this.")


def bar(width):
    return f'<svg viewBox="0 0 100 50"><rect id="bar" width="{width}" height="9"/></svg>'


def workers_of(process):
    children = [child for child in process.children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in children if "scorecard.worker" in " ".join(child.cmdline())]


def test_cards_come_in_order_and_pictures_are_written(tmp_path):
    replies = [bar(1), "No.", *map(bar, range(3, 9))]
    tasks = [Task(reply, {}, tmp_path / f"{n}.png") for n, reply in enumerate(replies)]

    cards = list(score_all(tasks, workers=2))

    assert [card.parts.get("bar", [0] * 4)[2] for card in cards] == [1, 0, 3, 4, 5, 6, 7, 8]
    with Image.open(tmp_path / "0.png") as picture:
        assert (picture.size, picture.getpixel((500, 250))) == ((512, 256), (255,) * 4)
    assert not (tmp_path / "1.png").exists()


def test_an_endless_source_is_read_lazily_on_the_callers_thread_and_no_worker_is_left():
    readers = []

    def tasks():
        while True:
            readers.append(threading.current_thread())
            yield Task(bar(5), {})

    cards = score_all(tasks(), workers=1)
    assert len(list(itertools.islice(cards, 3))) == 3
    cards.close()

    assert len(readers) <= batch.AHEAD_PER_WORKER + 3
    assert set(readers) == {threading.current_thread()}
    assert workers_of(psutil.Process()) == []


@linux_only
@pytest.mark.parametrize(
    ("reply", "caps", "why"),
    [
        (SLOW, Caps(seconds=0.5), "takes over 0.5 seconds"),
        (GREEDY, Caps(megabytes=600), "needs over 600 MB"),
    ],
    ids=["time", "memory"],
)
def test_a_drawing_over_a_cap_fails_alone(reply, caps, why):
    bad, after = score_all([Task(reply, {}), Task(bar(5), {})], workers=1, caps=caps)

    assert why in bad.lines["parseability"].why
    assert (bad.checks["parseable"], bad.checks["renderable"]) == (True, False)
    assert after.checks["renderable"]


@linux_only
def test_a_reference_over_a_cap_does_not_fail_the_drawing():
    (card,) = score_all([Task(bar(5), {"reference": SLOW})], caps=Caps(seconds=0.5))

    assert (card.checks["renderable"], card.metrics["ssim"]) == (True, None)


@linux_only
def test_the_deepest_nesting_that_parses_is_drawn():
    reply = f'<svg viewBox="0 0 9 9">{"<g>" * 250}<circle r="5"/>{"</g>" * 250}</svg>'

    assert [card.checks["renderable"] for card in score_all([Task(reply, {})])] == [True]


def test_a_worker_killed_from_outside_costs_no_drawing_its_score(monkeypatch):
    monkeypatch.setattr(batch, "AHEAD_PER_WORKER", 1)
    cards = score_all([Task(bar(1), {}), Task(bar(2), {})], workers=1)
    next(cards)

    (worker,) = workers_of(psutil.Process())
    worker.kill()

    assert [card.checks["renderable"] for card in cards] == [True]


@linux_only
def test_a_busy_worker_ends_with_its_killed_parent(tmp_path):
    slow = tmp_path / "slow.svg"
    slow.write_text(SLOW)
    program = f"""
from scoring.svg.scorecard.batch import Task, score_all
for card in score_all([Task("", {{}}), Task(open({str(slow)!r}).read(), {{}})], workers=1):
    print(flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        (worker,) = workers_of(psutil.Process(parent.pid))
        idle = worker.cpu_times().user
        while worker.cpu_times().user < idle + 0.2:
            time.sleep(0.02)
        parent.kill()

    def is_gone():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert any(time.sleep(0.05) or is_gone() for _ in range(100))


def test_choosing_cairosvg_without_libcairo_is_refused(monkeypatch):
    monkeypatch.setattr("scoring.svg.render.draw.has_cairo", lambda: False)

    with pytest.raises(BadInput, match="libcairo"):
        list(score_all([Task(bar(1), {})], renderer="cairosvg"))


def test_the_caller_loads_no_renderer_and_no_numpy():
    program = "import sys, scoring.svg.scorecard.batch; print(*sys.modules)"

    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()

    assert {"numpy", "resvg_py", "cairosvg", "PIL", "django"}.isdisjoint(loaded)
