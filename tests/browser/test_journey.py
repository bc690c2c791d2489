import re

import pytest

from tests.browser.journey import walk
from tests.making import BROKEN, grid, svg


def level_of(drawing):
    found = re.search(r'r="(\d+)"', drawing)
    return int(found[1]) // 10 if found else 1


def test_from_an_empty_workspace_to_version_two_of_a_set(workspace, new_page):
    rows = [row | {"output": svg(10 * (1 + place % 3))} for place, row in enumerate(grid(6))]
    rows.append(grid(1, ["gamma-3"], first=2)[0] | {"output": BROKEN})

    walk(workspace, new_page, workspace.write("outputs.jsonl", rows), cases=6, level_of=level_of)

    audit = workspace.json("agreement", "--study", "First look")["dimensions"]["Editability"]
    # The judge gives 2 for the third that people give 1: it agrees on 2/3, and by chance on 1/3.
    assert (audit["humans"]["kappa"], audit["judges"]["eye"]["kappa"]) == pytest.approx((1, 0.5))
    before, after = (workspace.export("cases", "--set", f"drawings@{n}") for n in (1, 2))
    assert (len(before), len(after)) == (6, 6)
    assert not any(case["regression"] for case in before)
    assert [case["case"] for case in after if case["regression"]] == ["c0", "c2", "c3", "c4"]
    assert [case["prompt"] for case in after].count("Draw it again, whole.") == 1
