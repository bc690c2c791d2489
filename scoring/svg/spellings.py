"""Which spellings give a model away: the well-known ones, and those that follow from its name."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import pairwise

from scoring.svg.vocabulary import SYNTAX, words

# No ordinary word contains one of these, so they count even in "drawnbyclaude".
_UNMISTAKABLE = words("""
    anthropic chatglm chatgpt claude codestral deepmind deepseek devstral gemini gpt hunyuan mixtral
    nemotron openai openrouter pixtral qwen
""")
# These count as whole words only: "opus" is also the end of "octopus".
_WELL_KNOWN = words("""
    4o ai21 alibaba amazonnova baidu bytedance cerebras codellama codex cohere commandr copilot
    dalle dbrx doubao gemma glm google grok groq haiku kimi llama magistral metaai metallama
    microsoft minimax ministral mistral mistralai moonshot moonshotai novalite novamicro novapremier
    novapro nvidia o1mini o1preview o1pro o3mini o3pro o4mini olmo opus perplexity phi3 phi4 qwq
    sonnet tencent tongyi xai zhipu 通义千问 文心一言 深度求索 豆包 智谱
""")
# These count only as a signature, as in "made by Meta".
_ALSO_WORDS = words("amazon bard ernie falcon granite meta nova phi titan")
# What follows a name, as in "Flash Lite". Alone, these tell nothing.
_QUALIFIERS = words("""
    ai air alpha base beta chat coder exp experimental fast flash high instant instruct large latest
    lite low max medium micro mini nano next plus preview pro reasoner reasoning small thinking tiny
    turbo ultra vision
""")
_EVERYDAY = words("""
    art artist bad best better big bot candidate careful cheap clean cloud control current custom
    deep demo dev draft draw drawing eye final fine free good great judge live long main model
    models neat old one other plain poor prod production quick rough run sample second short simple
    sketch sloppy slow smart stable standard strong test the three tuned two version weak with
""")
_ORDINARY = SYNTAX | _ALSO_WORDS | _QUALIFIERS | _EVERYDAY

_CAMEL_HUMP = re.compile("(?<=[a-z])(?=[A-Z][a-z])")
_CHUNK = re.compile(r"[0-9]+\.[0-9]+[a-z]?\b|[^\W_]+")
_WORD = re.compile(r"[^\W\d_]+")


class _Folding(dict[int, str]):
    def __missing__(self, code: int) -> str:
        plain = unicodedata.normalize("NFKD", chr(code)).casefold()
        self[code] = folded = "".join(filter(str.isalnum, plain))
        return folded


_FOLDING = _Folding()


def fold(text: str) -> str:
    """Keep letters and digits only, without case or accents: "GPT-4.1" becomes "gpt41"."""
    return text.translate(_FOLDING)


@dataclass(frozen=True)
class Spellings:
    """Folded spellings, by where they count as a name."""

    anywhere: frozenset[str]
    as_words: frozenset[str]  # Includes `anywhere`.
    as_signatures: frozenset[str]
    after_a_name: frozenset[str]


def spellings_of(models: tuple[str, ...]) -> Spellings:
    anywhere, as_words = set(_UNMISTAKABLE), set(_WELL_KNOWN)
    as_signatures, after_a_name = set(_ALSO_WORDS), set(_QUALIFIERS)
    for model in models:
        for name in {model, model.rpartition("/")[2]}:
            whole = fold(name)
            chunks = [fold(chunk) for chunk in _CHUNK.findall(_CAMEL_HUMP.sub(" ", name))]
            if not _is_telling(whole):
                as_signatures.add(whole)
            elif len(whole) >= 8 and (len(chunks) > 1 or not whole.isalpha()):
                anywhere.add(whole)
            else:
                as_words.add(whole)
            as_words.update(filter(_is_telling, _fragments(chunks)))
            after_a_name.update(chunk for chunk in chunks if len(chunk) > 2)
    return Spellings(
        frozenset(anywhere),
        frozenset(anywhere | as_words),
        frozenset(as_signatures - {""}),
        frozenset(after_a_name),
    )


def _fragments(chunks: list[str]) -> set[str]:
    """The parts of a name that could stand for it: "maverick", "nova pro", "2.5 flash", "o3"."""
    fragments = {word for chunk in chunks for word in _WORD.findall(chunk) if len(word) >= 4}
    fragments.update("".join(chunks[:count]) for count in range(1, len(chunks)))
    for first, second in pairwise(chunks):
        if len(first) > 1 and len(second) > 2 and second.isalpha():
            fragments.add(first + second)
    return fragments


def _is_telling(spelling: str) -> bool:
    is_initials = spelling.isascii() and spelling.isalpha() and len(spelling) <= 2
    return bool(_WORD.search(spelling)) and not is_initials and spelling not in _ORDINARY
