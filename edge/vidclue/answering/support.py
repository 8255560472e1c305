"""Check what a language model wrote against the quotes that it was given."""

from vidclue.answering.lexicon import terms
from vidclue.indexing.words import names, sounds_alike, words

SHARED_TERMS = 0.6


def supported(answer: str, quotes: str, question: str, paraphrase: bool = False) -> bool:
    """Each name and number must be in the quotes or the question, and most other words too, unless a `paraphrase`.

    An answer that adds nothing to the question is not supported by anything.
    """
    known = set(terms(f"{quotes} {question}"))
    said = set(terms(answer))
    new = said - set(terms(question))
    if not new or any(term[0].isdigit() and term not in known for term in said):
        return False
    heard = words(quotes)
    for name in names(answer):
        opens_sentence = answer.startswith(name) and " " not in name and (paraphrase or len(said) > 3)
        unknown = [word for word in words(name) if not known.issuperset(terms(word))]
        if not opens_sentence and not all(any(sounds_alike(word, other) for other in heard) for word in unknown):
            return False
    return paraphrase or len(new & known) >= SHARED_TERMS * len(new)
