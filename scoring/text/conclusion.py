"""Find the answer that a reply commits to, among those it weighs, rejects or takes back."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

TAIL = 20_000  # A conclusion comes last. Reading no further back bounds the work.
_SPAN = 400

_ANNOUNCEMENT = re.compile(
    r"""(?P<boxed>\\(?:boxed|fbox)\s*+\{)
      | (?P<tagged><(?:final_)?answer>)
      | (?P<hashes>(?<!\#)\#{4}(?=[ ]*+[-$]?\d[\d,./]*+(?<!\.)(?:[ ]\w++\s*+\Z|\.?[ ]*+$)))
      | (?P<final>\bfinal[ ])?
        (?:\banswer|\b(?:correct|best|right)[ ](?:option|choice)
          |\b(?:antwort|respuesta|réponse)|答案)
        (?:[ ](?:to|for)[ ](?:this|the|your)[ ](?:question|problem))?(?:[*_"]*+)
        (?:,?[ ](?:therefore|then),?)?
        (?:[ ](?:is|would[ ]be|should[ ]be|must[ ]be|ist|es|est)\b|(?=[ ]?[:：=\n])|[是为])
        (?:\*\*(?=[ ]?:))?[ ]?[:：=]?(?:\*\*(?=\s))?""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
SENTENCE_END = re.compile(r"(?<=[.!?])[ \t]++(?![a-z])|\n|(?<=。)")
DOUBT = re.compile(
    r"\b(?:if|unless|whether|suppose|maybe|perhaps|possibly|either|tempting"
    r"|(?:might|could|may) (?:also )?(?:be|say|think|argue|assume|guess)"
    r"|cannot|unable|unsure|neither|incorrect|wrong|some (?:say|think|would|people))\b"
    r"|(?:n['’]t|\bnot) (?:think|believe|know|sure|say|mean|tell|determine|true)",
    re.IGNORECASE,
)
_CORRECTION = re.compile(
    r"(?:^|(?<=[.,!?…—\n]))[ *]{0,4}(?:(?:but|oh|no|hmm),? )?"
    r"(?:wait|actually|correction|oops|sorry|no(?=,)|scratch that|on second thought)\b"
    r"|\b(?:(?:a|my) mistake|re-?(?:check|consider|calculat)\w*"
    r"|(?:that|this)(?:['’]s| is) (?:wrong|incorrect|not right))\b",
    re.IGNORECASE,
)
_RETRACTION = re.compile(r"\b(?:it(?:['’]s| is)|should be|meant?|wrong|incorrect|not)\b", re.I)
_CONDITION = re.compile(r"\W*(?:if|unless|suppose)\b", re.IGNORECASE)
_DENIAL = re.compile(r"(?:\bnot|n['’]t(?: be)?|\b(?:wrong|incorrect))[ $*\\(]*$", re.IGNORECASE)
_ALTERNATIVE = re.compile(r"[\s$*,.(\\)\]]*+(?:or|alternatively)\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class _Statement:
    start: int
    end: int
    text: str
    final: bool


def conclusion(text: str, read: Callable[[str], set[T]], guess: Callable[[str], set[T]]) -> set[T]:
    """Give the answers that a reply ends up with: one, unless it hedges or gives none.

    `read` takes the words after "The answer is" or the like; `guess`, text without such words.
    """
    statements = list(_statements(text))
    answers: set[T] = set()
    end = 0
    for statement in statements:
        if found := read(statement.text):
            before = text[end : statement.start]
            overrules = statement.final and "\n" in before and not _ALTERNATIVE.match(before)
            if overrules or _CORRECTION.search(before):
                answers = set()
            answers |= found
            end = statement.end
    if not answers:
        # "The answer is none of these" is an answer, so nothing that came before it counts.
        last = statements[-1] if statements else _Statement(0, 0, text, final=False)
        return guess(text[last.start :][-TAIL:]) if last.text else set()
    if second_thoughts := _CORRECTION.search(text, end):
        return guess(text[second_thoughts.end() :][-TAIL:]) or (
            set() if _RETRACTION.search(text, second_thoughts.start()) else answers
        )
    return answers


def _statements(text: str) -> Iterator[_Statement]:
    for mark in list(_ANNOUNCEMENT.finditer(text))[-200:]:
        lead_in = SENTENCE_END.split(text[max(0, mark.start() - 100) : mark.start()])[-1]
        # In "A is wrong, so the answer is B", the doubt belongs to another clause.
        clause = re.split(r"[,;:]|\b(?:so|thus|hence|therefore)\b", lead_in)[-1]
        is_doubted = DOUBT.search(clause) or _CONDITION.match(lead_in)
        if _DENIAL.search(lead_in) or (is_doubted and not mark["boxed"]):
            continue
        rest = text[mark.end() : mark.end() + _SPAN]
        if mark["boxed"]:
            said = rest[: _closing_brace(rest)]
        elif mark["tagged"]:
            said = rest.partition("</")[0]
        else:
            rest = rest.lstrip()
            said = _sentence(rest)
            if correction := _CORRECTION.search(said, 1):
                said = said[: correction.start()]
            if lead_in.count("**") % 2 and said.count("**") % 2 and "**" not in mark[0]:
                said = said.partition("**")[0] or said  # The whole statement is in bold.
            if _ANNOUNCEMENT.search(said) and "\\boxed" in said:
                continue  # The box speaks for itself.
        end = text.index(said, mark.end()) + len(said) + bool(mark["boxed"])
        if alternative := _ALTERNATIVE.match(text, end, end + _SPAN):
            said += " or " + alternative[0]
        yield _Statement(mark.start(), end, said.strip(), bool(mark["final"] or mark["hashes"]))


def _sentence(text: str) -> str:
    """The first sentence, or the whole list if the answer is laid out as one."""
    if listed := re.match(r"(?:(?:[-*•]|\(?[A-Za-z1-9][.)]) [^\n]*+(?:\n++|\Z)){2,}", text):
        return listed[0]
    if display := re.match(r"(?:\$\$|\\\[|```\w*+)\s*+[^\n]*+", text):
        return display[0]
    if label := re.match(r"[*(]*+[A-Z]\. ", text):  # The point in "B. Paris" ends no sentence.
        return label[0] + SENTENCE_END.split(text[label.end() :], 1)[0]
    return SENTENCE_END.split(text, 1)[0]


def _closing_brace(text: str) -> int:
    depth = 1
    for place, character in enumerate(text):
        depth += (character == "{") - (character == "}")
        if not depth:
            return place
    return 0  # Cut off: the 7 in "\boxed{7" may have gone on to be 72.
