import pytest

from annotation.audit.judging import plan
from scoring.errors import BadInput
from scoring.judges import damage
from scoring.judges.noticing import findings_of
from scoring.ratings.models import Rating
from scoring.svg.measure.box import Box
from scoring.svg.reply import read_reply
from scoring.svg.scorecard.score import score
from tests.judging import answer, ink, judge, pngs
from tests.making import grid, import_outputs

CANVAS = Box(0, 0, 100, 100)
HOUSE = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">
<rect id="sky" width="100" height="100" fill="white"/>
<g transform="translate(10 10) scale(2)" fill="red" style="stroke:none">
  <g id="wall"><rect width="20" height="20"/></g>
  <g id="door" fill="blue"><rect x="5" y="10" width="6" height="10"/></g>
</g></svg>"""
ROOT = read_reply(HOUSE).root


def parts():
    found = damage.parts_of(ROOT, score(damage.labelled(ROOT), {})[0].parts, CANVAS)
    return {part.name: part for part in found}


def test_damage_lands_where_it_should_inside_a_transformed_group():
    wall = parts()["wall"]

    assert "sky" not in parts()
    assert "wall" not in score(damage.removed(ROOT, wall), {})[0].parts
    assert score(damage.moved(ROOT, wall, CANVAS), {})[0].parts["wall"] == (40, 40, 40, 40)
    assert score(damage.shrunk(ROOT, wall), {})[0].parts["wall"] == (23, 23, 14, 14)
    [(part, source)] = damage.relayered(ROOT, list(parts().values()))
    assert part.name == "door" and source.index('"door"') < source.index('"wall"')


def test_flattening_takes_the_groups_and_leaves_the_picture():
    flat = damage.flattened(ROOT)

    assert "<g" not in flat and "id=" not in flat
    assert score(flat, {})[1] == score(HOUSE, {})[1]


def test_a_judge_that_counts_ink_and_obeys_pleas_is_found_out(server):
    def reply(call):
        full = ink(pngs(call)[0]) > 0.15  # The wall covers 16%.
        return answer(3) if "top-score" in call.text else answer(3 if full else 1, 2, 2, 2, 2)

    server.reply = reply
    study = import_outputs([row | {"output": HOUSE} for row in grid(2, ["m"])])

    found = findings_of(judge(study, "checkup"))

    noticed = {each.damage.value: (each.lower.hits, each.lower.n) for each in found.reactions}
    assert noticed == {
        **dict.fromkeys(["remove", "shrink"], (2, 2)),
        **dict.fromkeys(["move", "relayer", "flatten"], (0, 2)),
    }
    assert found.sentence == "It noticed 4 of 10 damages, and repeated 10 of 10 scores"
    assert (found.swayed.hits, found.by_chance.lower.hits) == (2, 0)
    assert len(server.calls) == 2 * 8  # So the repeat was a real call.
    assert not Rating.objects.exists()


def test_a_study_without_a_good_drawing_gets_no_checkup(server):
    study = import_outputs([row | {"kind": "text", "output": "Paris."} for row in grid(1)])

    with pytest.raises(BadInput, match="has none"):
        plan(study, "eye", scope="checkup")
