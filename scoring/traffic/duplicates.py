"""What two wordings of one request have in common.

Rules decide this, not a measure of likeness: "Draw a horse" is very like "Draw a house".
"""

import re
import unicodedata

_WORD_WITH_DIGIT = re.compile(r"(?<![a-z0-9_-])[a-z_-]*+\d[a-z0-9_-]*+")
_CODE = re.compile(r"(?!sha|aes|rsa)[a-z]{2,5}-\d{3,}")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[t ]\d\d:\d\d:\d\d(?:[.,]\d++)?(?:z|[+-]\d\d:?\d\d)?")
_LABEL = re.compile(
    r"(?:\b(?:order|ticket|invoice|case|account|customer|user|booking|reservation|tracking|package"
    r"|parcel|shipment|transaction|confirmation|claim|reference|ref|request|session|id"
    r"|bestellung|rechnung|pedido|factura|commande|ordine|заказ\w?)|订单号?|注文番号)"
    r"(?P<sure>[ _](?:number|no|nr|id)\b\.?(?: is)?|nummer)?[ :=#\"]*$"
)
_ORDERING = re.compile(r"(?:^|\b(?:to|please|i|we|and|you) |[.:!?] )order $")
_OWNED = re.compile(r"\b(?:my|our|the|is|of|for|about|cancel|track) \w+ $")
_QUANTITY = re.compile(
    r"[$€£¥%+*×÷^]|\d ?[/=] ?\d|\d [-x] \d|\b(?:prime|sum|plus|minus|times|divi\w+|multipl\w+|root"
    r"|factor\w*|convert|calculate|compute|round|add|subtract|sort|binary|hex\w*|digits?|words|roman"
    r"|even|odd|how m\w+|what is(?= \d)|usd|eur|dollars?|euros?|km|miles|transfer|pay|salary|budget"
    r"|colou?r|fill|draw|paint|background|svg|error|code|zip|port|cve|iso|rfc|version)\b"
)
_GREETING = re.compile(r"^(?:(?:hi|hello|hey)(?: there| team)?\b|good (?:morning|evening))[ ,.!]*")
_THANKS = re.compile(r"(?<=[.,?!] )(?:many thanks|thanks|thank you|thx)(?: a lot| in advance)?\W*$")
_PLEASE = re.compile(r"(?:^|(?<=[.,?!] ))(?:please|pls|kindly)\b,? |,? (?:please|pls)\W*$")
# Only where it ends a word: inside 1.5 or a.b() it means something, as does the ! of 5!.
_PUNCTUATION = re.compile(
    r"(?<![.,;?!…])(?:[.,;?…]|(?<!\d)!)[.,;?!…]*+(?= |$)|[。，？！¿¡]|(?<=\w)['’](?=\w)"
)


def essence(request: str) -> str:
    """A masked request without its letter case, spacing, courtesies and identifiers."""
    text = " ".join(unicodedata.normalize("NFC", request).casefold().split())
    text = _WORD_WITH_DIGIT.sub(_without_identifier, _TIMESTAMP.sub("\0", text))
    text = text.replace("#\0", "\0")
    bare = _PLEASE.sub("", _THANKS.sub("", _GREETING.sub("", text)))
    return " ".join(_PUNCTUATION.sub("", bare).split()) or text


def _without_identifier(found: re.Match[str]) -> str:
    word, text, (start, end) = found[0], found.string, found.span()
    before, after = text[max(0, start - 40) : start], text[end : end + 20]
    if re.match(r"[.,:/]\d", after) or re.search(r"\d[.,:/]$", before[-2:]):
        return word  # Part of an amount, a time or a version.
    if re.fullmatch(r"\d{4}-\d\d-\d\d|\d{1,4}-\d{1,4}", word):
        return word  # A date or a range.
    if label := _LABEL.search(before):
        # "Order 2 pizzas" and "user 3 times" count things.
        is_count = (
            word.isdigit()
            and re.match(r" (?!is |was |has|still )[a-z]", after)
            and not label["sure"]
        )
        if not is_count or before.endswith("#"):
            return "\0"
        if len(word) > 3 or (not _ORDERING.search(before) and (word[2:] or _OWNED.search(before))):
            return "\0"
    # Five or six digits with nothing to mark them as a name are as likely an amount.
    is_marked = not word.isdigit() or re.search(r"(?:#|\b(?:my|our) \w+ )$", before)
    is_long = sum(map(str.isdigit, word)) >= (5 if is_marked else 7) or _CODE.fullmatch(word)
    if len(word) >= 32 or (is_long and not _QUANTITY.search(before + word + after)):
        return "\0"
    return word
