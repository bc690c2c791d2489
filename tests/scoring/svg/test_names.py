import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.svg.names import mask_for

MODELS = ("acme/Zorblax-2.5-flash-20261101", "us.amazon.nova-pro-v1", "o3-mini", "m1", "model-a")
mask = mask_for(MODELS, "A cat")


@pytest.mark.parametrize(
    "name",
    [
        *MODELS,
        *("zorblax", "ZORBLAX 2.5", "zorblax_2_5_flash", "Zorblax25Flash", "2.5 Flash", "Acme"),
        *("Nova Pro", "o3", "O3 Mini", "M1", "Model A", "Z o r b l a x", "Zor\u200bblax"),
        *(
            "Claude 3.5 Sonnet",
            "openai/gpt-4o-mini",
            "ChatGPT",
            "Qwen2.5-72B",
            "ＧＰＴ",
            "通义千问",
        ),
    ],
)
def test_a_name_is_masked_with_its_version_however_it_is_spelled(name):
    assert mask(f"Drawn by {name}, today") == "Drawn by [model], today"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("drawnByZorblaxWheel", "drawnBy[model]Wheel"),
        ("m1_wheel", "[model]_wheel"),
        ("madebyclaudeforyou", "madeby[model]foryou"),
        ("由Opus绘制", "由[model]绘制"),
        ("Claude. 5 cats", "[model]. 5 cats"),
        ("Gemini produce", "[model] produce"),
    ],
)
def test_only_the_name_is_masked(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text",
    ["octopus", "METAL", "a flash of light", "4 o'clock", "arm1", "m10", "a mini pro", "Egypt 2.5"],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("model", ["a", "fast", "path", "red", "mini", "baseline"])
def test_a_model_named_by_an_ordinary_word_is_masked_only_as_a_signature(model):
    mask = mask_for((model,), "")
    sentence = "a fast red mini on a path by a river, at the baseline"

    assert mask(sentence) == sentence
    assert mask(f"Drawn by {model}.") == "Drawn by [model]."


def test_a_name_in_the_prompt_is_kept_unless_more_is_told():
    mask = mask_for(("llama-4-scout",), "Two llamas and an octopus")

    assert mask("llama-head, Llama 4 Scout, Opus") == "llama-head, [model], [model]"


def test_a_name_split_over_pieces_is_masked_where_it_starts():
    assert mask.across(["by Zor", "bl", "ax!", "cat"]) == ["by [model]", "", "!", "cat"]


@given(st.lists(st.text(max_size=12), max_size=3), st.text(), st.text())
def test_no_models_or_surrounding_text_keep_a_well_known_name_from_being_masked(models, a, b):
    assert "Claude" not in mask_for(tuple(models), "")(f"{a}Claude{b}")
