"""Words, sentences and names in running text."""

import re
import unicodedata
from functools import lru_cache

import jellyfish
from rapidfuzz.distance import Indel

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"[{IDEOGRAPHS}]|\d+(?:[.,]\d+)*(?![^\W{IDEOGRAPHS}])|[^\W_{IDEOGRAPHS}]+")
"""A number, a word, or one character of a script that is written without spaces."""

FUNCTION_WORDS = frozenset(
    """a about above after again against all along also although am among an and another any are around as at be
    because been before being below besides between both but by can could despite did do does doing down during each
    either even ever every few for from had has have having he her here hers him his how however i if in into is it
    its just let like many may me might more most much must my near neither no nor not now of off ok okay on once one
    only onto or other our out over own per s same shall she should since so some such t than that the their them then
    there these they this those though through thus to too toward towards under unlike until up upon us very was we
    well were what when where whereas whether which while who whom whose why will with within without would yes yet
    you your""".split()  # noqa: SIM905
)

_SENTENCE_END = re.compile(
    r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Dr|St|Ms|Jr|No|vs)\.)(?<!\bMrs\.)(?<=[.!?])\s+(?=[^a-z])|(?<=[。！？])"
)
_TOKEN = re.compile(r"[^\W_]+(?:[-&'’](?!s\b)[^\W_]+)*(?:(?<=\b[A-Z])\.)?")
_CONFUSED = str.maketrans("BJX0M", "PKSTN", "AEIOUHY")
_JOINERS = frozenset({"of", "de", "la", "du", "van", "von", "der", "da", "di", "al", "bin"})


def fold(text: str) -> str:
    """Without case or accents."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not "\u0300" <= c <= "\u036f")


def words(text: str) -> list[str]:
    return [word.replace(",", "") for word in WORD.findall(unicodedata.normalize("NFC", fold(text)))]


def keywords(text: str) -> list[str]:
    return [word for word in words(text) if word not in FUNCTION_WORDS]


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def name_spans(text: str) -> list[tuple[int, int]]:
    """Where runs of capitalised words stand, less the function words that open sentences."""
    spans: list[tuple[int, int]] = []
    for token in _TOKEN.finditer(text):
        word = token.group()
        if not word[0].isupper() or (word.lower() in FUNCTION_WORDS and not (word.isupper() and len(word) > 1)):
            continue
        between = text[spans[-1][1] : token.start()] if spans else ""
        if between == " " or (between[:1] == between[-1:] == " " and between.strip() in _JOINERS):
            spans[-1] = (spans[-1][0], token.end())
        else:
            spans.append(token.span())
    return [(start, end) for start, end in spans if end - start > 2]


def names(text: str) -> list[str]:
    return [text[start:end] for start, end in name_spans(text)]


@lru_cache(maxsize=1 << 16)
def sound(name: str) -> str:
    """A name's consonants as an English speaker would say them."""
    return jellyfish.metaphone("".join(words(name)))


def sounds_alike(one: str, other: str) -> bool:
    """Whether two names differ only in vowels and in consonants that are easily confused.

    Australia has a consonant that Austria lacks, so however close their letters are, one is never taken for the other.
    """
    return _consonants(one) == _consonants(other) and likeness(one, other) > 0.6


def _consonants(name: str) -> str:
    spoken = re.sub(r"(?<=[aeiou])r+(?:e\b|(?![aeiouy]))", "", " ".join(words(name)))  # Many accents drop this r.
    return re.sub(r"(.)\1+", r"\1", sound(spoken).translate(_CONFUSED))


def likeness(one: str, other: str) -> float:
    """From 0 to 1, how easily one name is heard and written as the other. Numerals never are."""
    if re.findall(r"\d+|\b[IVX]+\b", one) != re.findall(r"\d+|\b[IVX]+\b", other):
        return 0
    letters = Indel.normalized_similarity("".join(words(one)), "".join(words(other)))
    if not sound(one) or not sound(other):
        return letters
    return (letters + Indel.normalized_similarity(sound(one), sound(other))) / 2
