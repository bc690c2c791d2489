"""Find personal data and keys.

Each pattern starts only at a word's edge, and is possessive or bounded: a search is linear.
"""

import ipaddress
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_SECRET_NAME = (
    r"(?:pass(?:word|wd|phrase|code|wort)|pwd|secret|token|credentials?|authorization|cookie"
    r"|(?:api|access|secret|private|account|license|auth|subscription)[ _-]?key|signature)"
)
# Not \w, which would run on into a Chinese sentence, and stop at a combining accent.
_NAME = "A-Za-z0-9À-ɏ\u0300-ԯḀ-ỿ_"
_START = r"(?<![A-Za-z0-9])(?<!\d[.,/-])"
_END = r"(?![A-Za-z0-9]|[.,-]\d)"
_PHONE_END = r"(?:[ ]?(?:x|ext\.?)[ ]?\d{1,5})?(?![A-Za-z0-9]|[.-]\d)"
_DATE = re.compile(r"(?:\d\d?([./-])\d\d?\1(?:19|20)\d\d|(?:19|20)\d\d([./-])\d\d?\2\d\d?)(?!\d)")
_DRAWING = re.compile(
    r"""\b(?:points|viewBox|transform|values|stroke-dasharray)=\\?["'][a-z(]*+[-+\d\s.,e;()]*+
      | \bd=\\?["']\s*+[Mm][-+\d\s.,eMmLlHhVvCcSsQqTtAaZz]*+
      | (?<![\w.])[Mm][ ]?(?=[-\d.]++[ ,-][-+\d .,]*+[LlHhVvCcSsQqTtAaZz])
        [-+\d .,MmLlHhVvCcSsQqTtAaZz]++(?![A-Za-z])
      | data:image/[\w+.-]++;base64,[\w+/=]++""",
    re.VERBOSE,
)
_ESCAPE = re.compile(r"\\[nrt]|%(?:20|40|2[BC]|3[AD])|[^\0-\x7f]")
_LOOK_ALIKES = {"%40": "__@", "%2B": "  +", "%3D": "  =", "%3A": "  :", "\u200b": "_"}
_LOOK_ALIKES |= dict.fromkeys("\xa0\u2009\u202f\u3000", " ") | dict.fromkeys("‐‑‒–−", "-")
_LOOK_ALIKES |= {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}  # Full width.


def _before(found: re.Match[str], length: int = 24) -> str:
    return found.string[max(0, found.start() - length) : found.start()].lower()


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _is_card(found: re.Match[str]) -> bool:
    digits = _digits(found["it"])
    if re.search(r"\b(?:card|visa|amex|mastercard)\b\D*$", _before(found)):
        return True  # A mistyped card number gives away nearly as much.
    luhn = sum(sum(divmod(int(d) * (1 + i % 2), 10)) for i, d in enumerate(reversed(digits)))
    is_issued = re.match(r"2[2-7]\d{14}$|[3-6]\d{13,18}$|4\d{12}$", digits)
    return bool(is_issued) and luhn % 10 == 0


def _is_international(found: re.Match[str]) -> bool:
    is_amount = re.fullmatch(r"\+\d+\.\d+|\+\d{1,3}(?: 000)+", found["it"])
    is_sum = (
        re.search(r"\d $", _before(found)) and found["it"][1:].isdigit() and len(found["it"]) < 11
    )
    return len(_digits(found["it"])) >= 8 and not is_amount and not is_sum


def _is_national(found: re.Match[str]) -> bool:
    is_labelled = re.search(r"(?:isbn|order|invoice|ticket|sku|part)\W*$", _before(found))
    if is_labelled or _DATE.match(found["it"]) or not 10 <= len(_digits(found["it"])) <= 13:
        return False
    after = found.string[found.end() : found.end() + 2]
    in_series = re.search(r"\d,? $", _before(found)) or re.match(r" \d", after)
    return not (in_series and re.fullmatch(r"(?:\d{2,3} )++\d++", found["it"]))


def _is_announced_phone(found: re.Match[str]) -> bool:
    is_decimal = re.fullmatch(r"\d+\.\d+", found["it"])
    return len(_digits(found["it"])) >= 7 and not _DATE.match(found["it"]) and not is_decimal


def _is_ipv4(found: re.Match[str]) -> bool:
    is_version = re.search(
        r"(?:\b(?:ver|v|build|release|firmware|section)|version|==)\W{0,3}(?:is )?$", _before(found)
    )
    return not is_version and all(int(part) < 256 for part in found["it"].split("."))


def _is_ipv6(found: re.Match[str]) -> bool:
    try:
        ipaddress.IPv6Address(found["it"])
    except ValueError:
        return False
    # Slices such as a[1::2] and names such as Face::add are valid addresses too.
    return bool(
        re.match(r"(?i:[23][\da-f]{3}:[\da-f]|f[c-f][\da-f]{2}:|::ffff:)", found["it"])
    ) or (found["it"].count(":") == 7)


def _is_secret_value(found: re.Match[str]) -> bool:
    """Tell a value from the prose or the code that may follow the word "password"."""
    value = found["it"]
    if re.match(r"[$<{\[]|[\w.]+[(\[]|(?:os|self|process|settings)\.|(?i:bearer|basic)$", value):
        return False
    if "pass" in found["name"].lower() or "pwd" in found["name"].lower():
        is_assigned = "is" not in found["sign"] and value.lower() not in ("none", "null", "true")
        return is_assigned or not value.isalpha()
    return len(value) >= 8 and bool(re.search(r"\d|[a-z][A-Z]", value))


def _is_random(found: re.Match[str]) -> bool:
    """Random text changes between capitals, small letters and digits far more than names do."""
    runs = re.findall(r"[A-Z]+|[a-z]+|\d+", found["it"])
    is_mixed = all(any(map(test, runs)) for test in (str.isupper, str.islower, str.isdigit))
    return is_mixed and len(runs) > 0.45 * len(found["it"])


@dataclass(frozen=True)
class _Detector:
    kind: str
    clue: str  # One of _CLUES.
    pattern: re.Pattern[str]  # Its group `it` is what gets masked.
    confirm: Callable[[re.Match[str]], bool] = bool


def _verbose(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE)


# Quick searches, in lower case, that spare most text the slow ones.
_CLUES = {
    "at": re.compile("@"),
    "digits": re.compile(r"\d(?:[ ()./-]{0,3}\d){6}"),
    "dots": re.compile(r"\.\d{1,3}\.\d"),
    "colons": re.compile(r":[\da-f]{0,4}:"),
    "word": re.compile(r"pass|pwd|secret|token|key|credential|auth|cookie|signature|bearer"),
    "long": re.compile(r"(?<![\w+/-])[\w+/-]{15}|eyj", re.ASCII),
}
_DETECTORS = [
    _Detector(
        "email",
        "at",
        _verbose(
            rf"""(?<![{_NAME}.%+-])(?P<it>[{_NAME}.%+-]++(?:['’][{_NAME}.%+-]++)?
             @(?!\dx\.(?:png|jpe?g|webp))
             (?:[{_NAME}-]++\.){{1,10}}[A-Za-zÀ-ɏͰ-ԯ]{{2,}}+)"""
        ),
    ),
    _Detector(
        "card",
        "digits",
        _verbose(  # Looking ahead finds one that follows another number.
            r"""(?<![A-Za-z0-9])(?<!\d\.)(?=(?P<it>\d{13,19}+(?!\.\d)
            |\d{4}(?P<gap>[ .-]|[ ]-[ ]|[ ]{2})
            (?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5}))(?![A-Za-z0-9]))"""
        ),
        _is_card,
    ),
    _Detector(
        "card", "digits", _verbose(rf"{_START}(?P<it>(?:\d{{4}}[ -]){{4}}\d{{3}}){_END}"), _is_card
    ),
    _Detector(
        "phone",
        "digits",
        _verbose(
            r"(?<![A-Za-z0-9)])(?P<it>(?:\+|00(?=\d\d[ -]))[1-9](?:[ ]?[().-]?[ ]?\d){6,14})(?!\d)"
        ),
        _is_international,
    ),
    _Detector(
        "phone",
        "digits",
        _verbose(
            rf"""(?<![A-Za-z0-9])(?<!\d[.-])(?P<it>(?:1[ .-]?)?
             (?:\(\d{{3}}\)[ -]?\d{{3}}[ .-]?|[2-9]\d\d[ .-]\d{{3}}[ .-])\d{{4}}
             |(?:\(0[1-9]\d{{0,3}}\)[ ]?|0[1-9]\d{{0,3}}[ ./-])\d{{2,8}}
              (?:[ .-]\d{{2,6}}){{0,3}}
             |07\d{{9}}|1[3-9]\d[ -]\d{{4}}[ -]\d{{4}}|\(\d\d\)[ ]?\d{{4,5}}-\d{{4}}){_PHONE_END}"""
        ),
        _is_national,
    ),
    _Detector(
        "phone",
        "digits",
        _verbose(
            r"""(?i:phone|(?<![a-z])(?:tel|call|mobile|cell|fax|whatsapp|sms|dial|handy)(?![a-z])
               |tel[eé]fon|téléphone|电话|手机|電話
               |(?:text|reach|contact|ring)[ ](?:me|us|him|her)|my[ ]number)
             (?:(?!order|invoice|ticket|imei)[^\d\n+($]){0,20}+
             (?P<it>[+(]?\d(?:[ ]?[()./-]?[ ]?\d){6,14})(?!\d)"""
        ),
        _is_announced_phone,
    ),
    _Detector(
        "ip",
        "dots",
        _verbose(
            r"""(?<![A-Za-z0-9])(?<!\d\.)(?<!Chrome/)(?<!Edg/)
            (?P<it>\d{1,3}(?:\.\d{1,3}){3})(?![A-Za-z0-9]|\.\d)"""
        ),
        _is_ipv4,
    ),
    _Detector(
        "ip",
        "colons",
        _verbose(
            r"""(?<![A-Za-z0-9])(?P<it>(?:[\dA-Fa-f]{0,4}:){2,7}
            (?:\d{1,3}(?:\.\d{1,3}){3}|[\dA-Fa-f]{1,4}|(?<=::)))(?![A-Za-z0-9])"""
        ),
        _is_ipv6,
    ),
    _Detector(
        "key",
        "long",
        _verbose(
            r"""(?<![A-Za-z0-9_-])(?P<it>
              (?:sk|pk|rk|gsk|hf|npm|pypi|glpat|gh[pousr]|github_pat|xox[a-z]|xapp|xai|whsec|shpat)
              [-_](?=[a-z_-]{0,40}+[A-Z0-9]|[a-z_-]{0,12}[a-z]{20})[A-Za-z0-9_-]{12,}+
            | (?:AKIA|ASIA)[A-Z0-9]{16}|AIza[A-Za-z0-9_-]{30,}+|(?:ya29|SG)\.[A-Za-z0-9_.-]{20,}+
            | eyJ[A-Za-z0-9_-]{8,}+\.[A-Za-z0-9_-]++\.[A-Za-z0-9_-]*+)"""
        ),
    ),
    _Detector(
        "key", "long", _verbose(r"(?<![A-Za-z0-9+/_-])(?P<it>[A-Za-z0-9+/_-]{32,}+=*+)"), _is_random
    ),
    _Detector(
        "key",
        "word",
        _verbose(  # To its end, or to the text's if it was cut off.
            r"(?s)(?P<it>-----BEGIN[A-Z ]{1,30}PRIVATE[ ]KEY.*?(?:-----END[A-Z ]{1,40}-----|\Z))"
        ),
    ),
    _Detector(
        "key",
        "word",
        _verbose(
            r"""(?i:bearer[ ](?=[a-z]*+[\d._-]\w|[a-z]{20})|authorization\W{1,4}(?:basic|token)[ ])
            (?P<it>[A-Za-z0-9._~+/=-]{8,}+)"""
        ),
    ),
    _Detector(
        "key",
        "word",
        _verbose(
            rf"""(?P<name>(?i:{_SECRET_NAME}|(?<![a-z])key))
             (?P<sign>\\?["']?[ ]{{0,3}}(?:=>|[:=])|[ ]is:?(?=[ ])|(?=[ ][\w-]{{0,40}}\d)(?<=[yn]))
             [ ]{{0,3}}\\?["'`]?
             (?P<it>(?<=["'`])[^"'`\n\\]{{3,200}}+(?=\\?["'`])
               |[^\s"'`\\]{{3,500}}(?<![.,;)]))"""
        ),
        _is_secret_value,
    ),
    _Detector("key", "at", _verbose(r"://(?P<it>[^\s/:@]{0,100}+:[^\s/@]{1,200}+)@")),
]


def find_sensitive(text: str) -> Iterator[tuple[int, int, str]]:
    """Give the start, end and kind of each find. They may overlap."""
    # Both rewritings keep every character's place.
    view = (
        _ESCAPE.sub(_unescaped, text) if not text.isascii() or "\\" in text or "%" in text else text
    )
    lower = view.lower()
    if clues := {name for name, clue in _CLUES.items() if clue.search(lower)}:
        without_drawings = _DRAWING.sub(lambda found: "\n" * len(found[0]), view)
        for detector in _DETECTORS:
            if detector.clue in clues:
                for found in detector.pattern.finditer(
                    view if detector.clue == "at" else without_drawings
                ):
                    if detector.confirm(found):
                        yield (*found.span("it"), detector.kind)


def _unescaped(found: re.Match[str]) -> str:
    return _LOOK_ALIKES.get(found[0]) or (found[0] if len(found[0]) == 1 else " " * len(found[0]))
