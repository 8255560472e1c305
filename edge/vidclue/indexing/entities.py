"""The knowledge graph: typed entities with their times, and the relations between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from vidclue.engines.roles import LanguageModel, Prompt, Tagger
from vidclue.indexing.passages import Draft, titled
from vidclue.indexing.spelling import best_spellings, key
from vidclue.indexing.words import FUNCTION_WORDS, fold, keywords, name_spans, names, sentences, words
from vidclue.records import Mention, Relation

PREDICATE_WORDS = 8
_YEAR = re.compile(r"\b(?:1[0-9]|20)\d\d\b")
_DEPICTED = re.compile(r"\b(?:an?|two|three|four|several)(?=((?: [^\W\d]+){1,3}))", re.IGNORECASE)
_RELATION_CUES = {
    "causal": re.compile(r"\b(?:because|caus\w+|le[ad]+s? to|result\w*|due to|trigger\w*)\b"),
    "spatio-temporal": re.compile(r"\b(?:in|at|on|near|from|before|after|during|until|behind|beside|under)$"),
}


@dataclass(frozen=True, slots=True)
class Statement:
    subject: str
    predicate: str
    object: str
    kind: str


def entity_names(text: str, common: frozenset[str] = frozenset()) -> list[str]:
    """Names and years. `common` words are capitalised only because they open a sentence."""
    return [name for name in names(text) if name.lower() not in common] + _YEAR.findall(text)


def caption_mentions(caption: Draft) -> list[Mention]:
    """The things that a caption introduces: "a red van", "two women"."""
    things = dict.fromkeys(_noun_phrase(found[1]) for found in _DEPICTED.finditer(caption.text))
    return [Mention(caption.start, caption.end, key(thing), thing, "thing", "visual") for thing in things if thing]


def _noun_phrase(text: str) -> str:
    phrase: list[str] = []
    for word in text.lower().split():
        if word in FUNCTION_WORDS or (phrase and word.endswith(("ing", "ed"))):
            break
        phrase.append(word)
    return " ".join(phrase)


def stated_relations(draft: Draft) -> Iterator[Statement]:
    """Two names in one sentence, with the few words between them. A heading is the subject of what is under it."""
    for sentence in sentences(draft.text):
        spans = name_spans(sentence)
        pairs = [(sentence[a:b], sentence[b:c], sentence[c:d]) for (a, b), (c, d) in pairwise(spans)]
        if draft.heading and spans:
            pairs.append((draft.heading, sentence[: spans[0][0]], sentence[slice(*spans[0])]))
        for subject, between, target in pairs:
            predicate = " ".join(words(between))
            if keywords(between) and len(predicate.split()) <= PREDICATE_WORDS:
                kind = next((kind for kind, cue in _RELATION_CUES.items() if cue.search(predicate)), "functional")
                yield Statement(subject, predicate, target, kind)


_EXTRACTION = (
    "List the facts in the text, one a line, as: subject | relation | object | kind. "
    "The kind is spatio-temporal, causal or functional."
)
_EXTRACTION_EXAMPLE = (
    "The storm hit Port Ellen on Monday and flooded the mill, which powers the village.",
    "storm | hit | Port Ellen | spatio-temporal\nstorm | flooded | mill | causal\nmill | powers | village | functional",
)


def prompted_relations(draft: Draft, llm: LanguageModel) -> Iterator[Statement]:
    """The relations that an LLM reads in a passage, less any whose ends the passage does not name."""
    text = titled(draft.heading, draft.text)
    reply = "".join(llm.generate(Prompt(text, _EXTRACTION, (_EXTRACTION_EXAMPLE,)), max_tokens=96))
    for line in reply.splitlines():
        fields = [field.strip() for field in line.split("|")]
        if len(fields) == 4 and all(fields) and fold(fields[0]) in fold(text) and fold(fields[2]) in fold(text):
            yield Statement(fields[0], fields[1], fields[2], fields[3] if fields[3] in _RELATION_CUES else "functional")


def knowledge_graph(
    drafts: Sequence[Draft], tagger: Tagger, llm: LanguageModel | None = None
) -> tuple[tuple[Mention, ...], tuple[Relation, ...]]:
    """With an `llm`, it finds the relations, and their ends count as entities too."""
    common = frozenset(word for draft in drafts for word in re.findall(r"\b[a-z]+\b", draft.text))
    found: list[tuple[Draft, str]] = []
    stated: list[tuple[Draft, Statement]] = []
    for draft in drafts:
        statements = list(prompted_relations(draft, llm) if llm else stated_relations(draft))
        ends = [end for statement in statements for end in (statement.subject, statement.object)] if llm else []
        found += [(draft, name) for name in dict.fromkeys(entity_names(draft.text, common) + ends) if key(name)]
        stated += [(draft, statement) for statement in statements]

    spellings = best_spellings([(name, draft.source == "screen") for draft, name in found])
    kinds = _kinds(list(spellings.values()), tagger)
    mentions = tuple(
        Mention(draft.start, draft.end, key(name), spellings[key(name)], kinds[spellings[key(name)]], draft.source)
        for draft, name in found
    )
    relations = tuple(
        Relation(draft.start, draft.end, key(fact.subject), fact.predicate, key(fact.object), fact.kind)
        for draft, fact in stated
        if key(fact.subject) != key(fact.object) and {key(fact.subject), key(fact.object)} <= spellings.keys()
    )
    return mentions, relations


def _kinds(found: Sequence[str], tagger: Tagger) -> dict[str, str]:
    """Each name is typed once and by itself, which takes a fraction of the time of tagging all the text."""
    kinds = {name: "date" if name.isdigit() else "thing" for name in found}
    proper = [name for name in found if name[0].isupper()]
    for name, tags in zip(proper, tagger.tag(proper) if proper else [], strict=True):
        if tags:
            kinds[name] = max(tags, key=lambda tag: tag.end - tag.start).kind
    return kinds
