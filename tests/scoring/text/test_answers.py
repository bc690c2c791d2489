import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.formats.expect import TEXT_CHECKS, clean_expect
from scoring.text.checks import check_text

CITIES = ["Rome", "Paris", "Oslo", "Both A and B"]


def passes(reply, **expect):
    (result,) = check_text(reply, clean_expect(expect)).values()
    return result.passed


def picks(reply):
    return "".join(x for x in "ABCD" if passes(reply, choice={"answer": x, "options": CITIES}))


@pytest.mark.parametrize(
    "reply",
    [
        "B",
        "b",
        "(B)",
        "**B**",
        "B.",
        "B) Paris",
        "Paris.",
        "The answer is (B).",
        "Answer: b",
        "**Answer:** B",
        "**Answer**: **B. Paris**",
        "The correct answer is:\n\nB. Paris",
        "$\\boxed{\\text{B}}$",
        "The final answer is $\\boxed{B}$.",
        "<answer>B</answer>",
        "<think>The answer is A.</think>B",
        "It may be A.</think>\nB",
        '{"answer": "B"}',
        "A city on the Seine is wanted, so the answer is B.",
        "I would choose B.",
        "答案是B",
        "A. Rome\nB. Paris\nC. Oslo\n\nAnswer: B",
        "The answer is B, not A.",
        "Option B is correct.",
        "The answer is A. Wait, that is Italy. The answer is B.",
        "The answer is Paris.",
        "B\n\nA is wrong, as Rome is in Italy.",
        "The answer is B because A is in Italy.",
        "A. Rome - incorrect\nB. Paris - correct\nC. Oslo - incorrect",
        "```\nB\n```",
        "## Answer\nB",
        "The capital of France is **B) Paris**.",
    ],
)
def test_a_pick_is_read_as_models_write_it(reply):
    assert picks(reply) == "B"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "A city in France.",
        "The answer is a city in France.",
        "Answer: A city in France",
        "A. Rome\nB. Paris\nC. Oslo\nD. Both A and B",
        "A\nB\nC\nD",
        "A B C D",
        "A, B, C, D",
        "The answer is A or B.",
        "The answer is (A) and (B).",
        "The answer is not B.",
        "B is wrong.",
        "I don't think the answer is B.",
        "\\boxed{A} or \\boxed{B}",
        "<think>The answer is B",
        "Answer: A\nAnswer: B",
        "Answer:\nA. Rome\nB. Paris",
        "The answer is B. Or maybe C.",
        "If it is France, the answer is B.",
        "Answer: A. Paris",
        "B) Paris is incorrect.",
        "A is correct. B is correct.",
        "The answer is B/C",
        "Is it B?",
        "Answer: a or b",
        "The answer is B. Wait, that is wrong.",
    ],
)
def test_a_reply_that_commits_to_no_one_option_passes_for_none(reply):
    assert picks(reply) == ""


def test_an_option_may_name_other_options():
    assert picks("The answer is D. Both A and B") == "D"


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("48 + 24 = 72\n#### 1,200", 1200),
        ("\\boxed{1{,}200}", 1200),
        ("-$5.50", -5.5),
        ("The answer is −3 °C.", -3),
        ("\\boxed{-\\dfrac{3}{4}}", -0.75),
        ("1 1/2 cups", 1.5),
        ("2½", 2.5),
        ("1/3", 1 / 3),
        ("1.2 million", 1_200_000),
        ("3 × 10⁸ m/s", 3e8),
        ("1e-3", 0.001),
        ("Seventy-two.", 72),
        ("So she sold **72** clips to 48 friends.", 72),
        ("72.00", 72),
        ("She sold 72 clips in 2 months.", 72),
        ("The answer is 48 + 24 = 72.", 72),
        ("25%", 25),
        ("Answer: 72 (48 + 24)", 72),
        ("The answer is 72, not 48.", 72),
        ("The area is 12 cm^2.", 12),
        ("#### 1. Add\n48 + 24 = 72\n\nShe sold 72 clips.\nHope that helps!", 72),
        ("The answer is 70. Wait, no. The answer is 72.", 72),
        ("\\boxed{\\$18}", 18),
        ("**Final Answer:**\n\\[\n\\boxed{72 \\text{ clips}}\n\\]", 72),
        (str(10**20 + 1), 10**20 + 1),
        ("Since 70 is wrong, the answer is 72.", 72),
        ("She makes $18 every day.", 18),
    ],
)
def test_a_number_is_read_as_models_write_it(reply, value):
    assert passes(reply, number=value)
    assert not passes(reply, number=value + 1)
    assert not passes(reply, number=-value)


@pytest.mark.parametrize(
    "reply",
    [
        "172",
        "72.5",
        "-72",
        "72,000",
        "72 million",
        "72/5",
        "5/72",
        "70 or 72",
        "72 or 70",
        "70-72",
        "The answer is 72 or 73.",
        "The answer is not 72.",
        "More than 72.",
        "\\boxed{72\\pi}",
        "72,5",
        "\\boxed{\\sqrt{72}}",
        "\\boxed{72^2}",
        "2^72",
        "\\boxed{70}, \\boxed{72}",
        "\\boxed{72",
        "She had 72, so the answer is 80.",
        "<think>72</think>I can't say.",
        "Is it 72?",
        "70\n71\n72",
        "The answer is 72. Actually, it is 80.",
        "It could be 70. It could be 72.",
        "Answer: 72 + 5",
        "\\boxed{\\frac{72}{x}}",
        "x = 70 or x = 72",
        "Answer: 72, 73, 74",
        "Answer: between 72 and 80",
        "It takes 72 steps. The answer is unknown.",
        "Answer: between 60 and 72",
    ],
)
def test_a_number_that_is_merely_there_does_not_pass(reply):
    assert not passes(reply, number=72)


def test_a_tolerance_includes_its_ends():
    number = {"value": 3.14, "tolerance": 0.01}
    assert [passes(x, number=number) for x in ("3.13", "3.15", "3.151")] == [True, True, False]


@pytest.mark.parametrize(
    ("reply", "passed"),
    [
        ("paris.", True),
        ("**Paris**", True),
        ("```text\nParis\n```", True),
        ('"Paris"', True),
        ("It is on the Seine.\nAnswer: **Paris**.", True),
        ("\\boxed{\\text{Paris}}", True),
        ("**Answer: Paris**", True),
        ("Not Paris", False),
        ("Paris or Rome", False),
        ("Paris?", False),
        ("The answer is Paris. Actually, it is Rome.", False),
        ("Answer: Rome\nAnswer: Paris", False),
    ],
)
def test_an_exact_answer_may_be_wrapped_but_not_qualified(reply, passed):
    assert passes(reply, exact="Paris") == passed


def test_markup_that_is_part_of_the_answer_counts():
    assert passes("`__init__`", exact="__init__")
    assert not passes("init", exact="__init__")


def test_contains_wants_every_phrase_as_whole_words():
    assert passes("A **black** Cat, 5kg. 東京です", contains=["black cat", "5", "東京"])
    assert not passes("category", contains="cat")
    assert not passes("5.5 or 15", contains="5")
    assert not passes("<think>cat</think>dog", contains=["cat", "dog"])


PIECES = [
    *"AB17-/.,{}[]()$*`\"'\n :=^\0\ud800ſİ٣",
    "answer is ",
    "\\boxed{",
    "\\frac",
    "<think>",
    "```",
    "e99",
    "ſix",
    "f(",
    "#### ",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=15).map("".join))
def test_any_reply_gets_a_storable_reason_for_every_check(reply):
    expect = {"exact": "x", "choice": "B", "number": 1, "contains": ["x"], "pattern": "x"}
    expect |= {"json_schema": {"type": "object"}, "fields": {"a": 1}, "tool_call": {"name": "f"}}

    results = check_text(reply, expect)

    assert results.keys() == TEXT_CHECKS
    assert all(each.why.encode() and "\0" not in each.why for each in results.values())
