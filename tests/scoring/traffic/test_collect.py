import json
import random
from dataclasses import replace

import pytest

from scoring.errors import BadInput
from scoring.traffic.collect import collect
from scoring.traffic.options import Mapping, Options
from scoring.traffic.suggest import suggest_mapping

LOG = Options(Mapping("q", scenario="s"), size=20)


@pytest.fixture
def file(tmp_path):
    def write(rows):
        text = rows if isinstance(rows, str) else "\n".join(map(json.dumps, rows))
        (tmp_path / "log").write_text(text)
        return tmp_path / "log"

    return write


def requests(**counts):
    return [{"q": f"Draw {n} {s}", "s": s} for s, count in counts.items() for n in range(count)]


def as_suggested(path):
    suggestion = suggest_mapping(path)
    return collect(path, Options(suggestion.mapping, whole=suggestion.whole))


def test_the_sample_depends_on_the_seed_and_not_on_row_order(file):
    rows = requests(cats=90, dogs=30) + [{"q": "draw 1 CATS!", "s": "dogs"}] * 5

    def sample(seed):
        random.Random(seed).shuffle(rows)
        found = collect(file(rows), replace(LOG, seed=seed))
        return replace(found, cases=[replace(case, row=0) for case in found.cases])

    assert sample(1) == sample(1) != sample(2)


@pytest.mark.parametrize(("even", "counts"), [(False, [14, 5, 1]), (True, [10, 9, 1])])
def test_a_small_scenario_is_not_lost(file, even, counts):
    found = collect(file(requests(cats=300, dogs=100, emus=1)), replace(LOG, even=even))
    assert [scenario.sampled for scenario in found.scenarios] == counts


def test_a_frequent_request_has_the_same_chance_as_a_rare_one(file):
    path = file(requests(a=9) + [{"q": f"Where is order {n}?", "s": "a"} for n in range(60)])

    samples = [collect(path, replace(LOG, size=1, seed=seed)) for seed in range(80)]

    assert 2 <= sum("order" in each.cases[0].prompt for each in samples) <= 16
    assert (samples[0].distinct, samples[0].near_duplicates) == (10, 59)
    assert samples[0].merged[0].rows == 60


def test_no_field_keeps_a_secret_and_all_survives_json(file):
    secret = "ada@example.com"
    row = dict.fromkeys("qbsn", f"For {secret} E-12")
    row |= {"e": {secret: [secret], "phone": 4155550132}, "t": {secret: secret}}
    mapping = Mapping("q", "e", "fields", basis="b", scenario="s", name="n", tags=("t",))
    options, shares = Options(mapping, patterns={"staff": r"E-\d+"}), []

    found = collect(file([row, row]), options, shares.append)

    stored = json.dumps(found.to_json())
    assert not any(piece in stored for piece in ("ada", "example.com", "E-12", "4155550132"))
    assert {each.kind: each.count for each in found.masked} == {"email": 8, "phone": 1, "staff": 4}
    assert Options.from_json(json.loads(json.dumps(options.to_json()))) == options
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_nested_chat_gives_its_request_and_its_reply(file):
    parts = [{"type": "text", "text": "What is it?"}, {"type": "image_url", "image_url": {}}]
    turns = [("system", "Be brief."), ("user", parts), ("assistant", "A cat.")]
    body = {"messages": [{"role": role, "content": content} for role, content in turns]}

    found = as_suggested(file([{"request": body, "meta": {"intent": "see"}}, {"request": None}]))

    assert found.cases[0].prompt == "System: Be brief.\n\nUser: What is it?\n[image]"
    assert found.cases[0].expect == {"basis": "Expected output: A cat."}
    assert (found.cases[0].tags, found.empty) == ({"scenario": "see"}, 1)


@pytest.mark.parametrize(
    "rows",
    [
        [{"question": "Is 10.0.0.1 local?", "choices": ["No", "None", "1", "0"], "answer": 1}],
        "question,A,B,C,D,answer\nIs 10.0.0.1 local?,No,None,1,0,B\n",
        "Is 10.0.0.1 local?,No,None,1,0,B\n",
        "question;choices;answer\nIs 10.0.0.1 local?;['No' 'None' '1' '0'];1\n",
    ],
)
def test_a_multiple_choice_benchmark_imports_unmasked_in_any_shape(file, rows):
    (case,) = as_suggested(file(rows)).cases

    assert case.prompt.startswith("Is 10.0.0.1 local?\n\nA. No\nB. None\nC. 1\nD. 0\n")
    assert case.expect == {"choice": {"answer": "B", "options": ["No", "None", "1", "0"]}}


def test_worked_answers_become_numbers_and_every_question_is_kept(file):
    rows = [
        {"question": f"Ticket {n}?", "answer": f"The answer is 2 each.\n#### 1,{n}"}
        for n in range(100, 350)
    ]
    cases = as_suggested(file(rows)).cases
    assert [case.expect["number"] for case in cases] == list(range(1100, 1350))


def test_an_unusable_answer_stops_a_benchmark_but_not_a_log(file):
    path, options = file("q,a\nOne?,1\nTwo?,many\n"), Options(Mapping("q", "a", "number"))

    assert collect(path, options).unchecked == 1
    with pytest.raises(BadInput, match='row 3, column "a"'):
        collect(path, replace(options, whole=True))


def test_a_mistyped_column_is_named(file):
    with pytest.raises(BadInput, match='column "s"'):
        collect(file("q,topic\nHello,x\n"), LOG)


def test_a_refusal_quotes_nothing_from_a_log(file):
    with pytest.raises(BadInput, match="row 2") as refusal:
        collect(file('{"q": "x"}\n{"q": ada@example}\n'), LOG)
    assert "ada" not in str(refusal.value)
