from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from tests.making import grid
from tests.workspaces import rate_all


def test_ten_reviewers_at_once_give_each_output_exactly_its_overlap(workspace):
    outputs = workspace.write("outputs.jsonl", grid(75))
    workspace.run("import", "outputs", outputs, "--study", "s", "--overlap", 3)
    names = workspace.add_people(10)
    workspace.start()

    with ThreadPoolExecutor(10) as pool:
        acknowledged = list(pool.map(lambda name: rate_all(workspace.sign_in(name)), names))

    rows = [row for row in workspace.export("ratings") if row["dimension"] == "Editability"]
    assert Counter(Counter(row["item"] for row in rows).values()) == {3: 150}
    assert Counter(row["rater"] for row in rows) == +Counter(
        dict(zip(names, acknowledged, strict=True))
    )
    assert "Traceback" not in workspace.log.read_text()
