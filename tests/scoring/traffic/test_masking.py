import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoring.traffic.duplicates import essence
from scoring.traffic.masking import Masker

NOISE = "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=40))
CARD = "4" + "1" * 15
SECRETS = {
    "EMAIL": [
        "ada.o'neil+x@mail.example.org",
        "zoë@example.com",
        "zoe\u0308@example.com",
        "ada%40example.com",
    ],
    "PHONE": [
        "+1 (415) 555-0132",
        "415-555-0132",
        "(415) 555-0132",
        "415.555.0132",
        "+442079460958",
        "020 7946 0958",
        "06 39 98 12 34",
        "415 555 0132",
        "４１５-５５５-０１３２",
    ],
    "CARD": [CARD, " ".join(["4111", *["1111"] * 3]), "-".join(["3782", "822463", "10005"])],
    "IP": ["203.0.113.7", "2001:db8::8a2e:370:7334", "fe80::1"],
    "KEY": [
        "sk-" + NOISE,
        "ghp_" + NOISE,
        "AKIA" + NOISE[:16].upper(),
        NOISE,
        f"eyJ{NOISE}.{NOISE}.{NOISE}",
        "-----BEGIN {0}-----\n{1}\n-----END {0}-----".format("PRIVATE KEY", NOISE),
    ],
}


def mask(text, **patterns):
    return Masker(patterns).mask(text)


@pytest.mark.parametrize("around", ["{}", "It is {}.", '"a\\n{}\\n"', "请用{}谢谢", "({}), ok"])
def test_each_kind_is_masked_wherever_it_stands(around):
    for kind, secrets in SECRETS.items():
        for secret in secrets:
            assert mask(around.format(secret)) == around.format(f"[{kind}]"), secret


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("password: ", "abc" * 2, " ok"),
        ("my password is ", "abc1" * 2, "."),
        ("?api_key=", "a1" * 8, ""),
        ("Authorization: Bearer ", "a1" * 8, ""),
        ("db://", "me:abc", "@host/x"),
        ("call me on ", "4155550132", ""),
        ("2024 ", CARD, " 12/29"),
        ('{"password": "', "a b c", '"}'),
    ],
)
def test_the_words_around_a_value_can_give_it_away(before, value, after):
    assert mask(before + value + after) in {f"{before}[{kind}]{after}" for kind in SECRETS}


@pytest.mark.parametrize(
    "text",
    [
        "1,234,567.89 and 3.14159265358979 and 1 000 000 000",
        "2024-01-15 10:30:45, 01.02.2024 10:30",
        "version 1.2.3.4, v10.0.0.1, Chrome/120.0.0.0, 1.2.3, pkg@1.2.3, logo@2x.png",
        '<path d="M10 415 555 1234 1.5.5.5 c0 020 794 6095z"/>',
        "M 200 300 4000 L1.2.3.4 5 5 Z",
        '<polygon points="4111 1111 1111 1111"/>',
        "Order 1234567890 at 1700000000000",
        "a[1::2], std::vector, 12:30:45",
        "2019 2020 2021 2022",
        "+40.7127753, -74.0059728",
        "123e4567-e89b-12d3-a456-426614174000",
        "ISBN 978-0-306-40615-7",
        "100 200 300 4000 500",
        "My password is wrong, max_tokens=4096, token: str",
        "12345678 +12345678",
        "AbstractSingletonProxyFactoryBean2Test",
        "call on 2024-01-15",
        "sk-learn-compatible-api",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_a_teams_pattern_cannot_hide_half_of_an_address():
    assert mask("E-12 is ada.E-13@example.com", staff=r"E-\d+") == "[STAFF] is [EMAIL]"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_an_address_is_masked_whatever_surrounds_it(before, after):
    assert "ada@example" not in mask(f"{before} ada@example.com {after}")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Where is my order 7?", "hi, where is my  ORDER #48213"),
        ("Reset it", "Please reset it. Thanks!"),
        ("Order 48213 is late", "Order 12 is late"),
        ("Track AB-48213", "Track ZX-99120"),
        ("Wo ist Paket 4821377?", "Wo ist Paket 9921001?"),
        ("我的订单12在哪", "我的订单345在哪"),
    ],
)
def test_wordings_of_one_request_merge(one, other):
    assert essence(one) == essence(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Draw a horse", "Draw a house"),
        ("Draw 3 cats", "Draw 4 cats"),
        ("12 + 7", "12 - 7"),
        ("Order 2 pizzas", "Order 3 pizzas"),
        ("Is 100003 prime?", "Is 100004 prime?"),
        ("hi", "thanks"),
        ("Fill it #112233", "Fill it #445566"),
        ("Explain error 404", "Explain error 500"),
        ("Learn C", "Learn C++"),
        ("Dog bites man", "Man bites dog"),
        ("1.5 kg", "15 kg"),
        ("What day is 2024-01-15", "What day is 2024-01-16"),
        ("Lend me 10000", "Lend me 25000"),
    ],
)
def test_requests_that_differ_stay_apart(one, other):
    assert essence(one) != essence(other)
