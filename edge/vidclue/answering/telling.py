"""Answer from what is said and written."""

from collections.abc import Sequence

from vidclue.answering import writing
from vidclue.answering.evidence import context, excerpt, within_length
from vidclue.answering.hops import best_chain, read_chain
from vidclue.answering.hunt import hunt
from vidclue.answering.inquiry import Inquiry, Verdict
from vidclue.answering.lexicon import terms
from vidclue.answering.reading import Reading, TextObserver
from vidclue.answering.retrieval import prior
from vidclue.answering.support import supported
from vidclue.answering.wording import (
    asks_for_quote,
    asks_to_explain,
    asks_who_spoke,
    is_english,
    is_yes_or_no,
    quoted_person,
    wants_prose,
)

WHOLE_QUESTION = 0.85
"""The coverage at which one place is taken to hold all of a question."""
CHAIN_GAIN = 0.1
CONFIRMABLE = 0.6
"""The coverage below which quotes can neither confirm nor deny a question."""
PHRASE_WILL_DO = 5.0
"""The reader's margin at which its phrase answers even a "why" or a "how"."""
PERTINENT, RELEVANT, WORTH_LINKING, WORTH_SHOWING = 5.0, 0.0, -3.0, -8.0
"""The reranker's logits."""
CLOSEST = 3


def _as_reply(phrase: str) -> str:
    """With a capital, unless the first word has its own, as "iPhone" does."""
    return phrase[0].upper() + phrase[1:] if phrase.split()[0].islower() else phrase


class Teller:
    """Hunts through the text once, and can then be asked for an answer at more than one level of caution."""

    def __init__(self, inquiry: Inquiry, brief: bool = False) -> None:
        self.inquiry = inquiry
        self.observer = observer = TextObserver(inquiry)
        self.reading: Reading | None = None
        self.ends: tuple[int, ...] = ()
        """The passages at the two ends of a chain, when the answer needs both."""
        if not observer.scores.any():
            return
        for node in hunt(inquiry, prior(inquiry, inquiry.facets, visual=0), observer):
            if not inquiry.settings.loop and inquiry.budget.affords(observer.cost(node)):
                observer.verify(node)
        self.reading = observer.best
        if brief or not inquiry.settings.graph or self.relevance < WORTH_LINKING:
            return
        whole = self.reading is not None and self.reading.confidence > 0 and self.reading.coverage >= WHOLE_QUESTION
        if not whole and inquiry.trace.route != "graph" and not inquiry.trace.fixed:
            inquiry.trace.escalate("graph", "no one place holds all of the question")
        if inquiry.trace.route == "graph" or not inquiry.trace.fixed:
            self._follow_chain()

    @property
    def relevance(self) -> float:
        return max(self.observer.relevance.values(), default=-20)

    def _follow_chain(self) -> None:
        chain = best_chain(self.inquiry, self.observer)
        if chain is None:
            return
        alone = self.reading
        settled = alone is not None and alone.confidence > 0 and alone.answer != chain.bridge
        beside_the_point = self.observer.relevance[chain.other.passage] < WORTH_SHOWING
        if settled and (beside_the_point or (chain.gain < CHAIN_GAIN and not chain.corroborates)):
            return
        linked = read_chain(self.inquiry, self.observer, chain)
        fuller = chain.gain >= CHAIN_GAIN and (not settled or (linked is not None and linked.confidence > 0))
        if linked and (alone is None or fuller or linked.confidence > alone.confidence - 2):
            self.reading = linked
        if self.reading and self.reading.passage in (*chain.one.around, *chain.other.around):
            self.ends = (chain.one.passage, chain.other.passage)

    def closest(self) -> Verdict:
        near = [index for index in self.observer.ranked()[:CLOSEST] if self.observer.relevance[index] > WORTH_SHOWING]
        return self._verdict(None, near)

    def answer(self, caution: float = 0) -> Verdict:
        """The reader's words when they will do, and otherwise the LLM's. `caution` raises the bar for either."""
        inquiry, reading = self.inquiry, self.reading
        sure = reading is not None and reading.confidence > caution
        used = [reading.passage, *self.ends] if reading and sure else []
        if not (sure or self.relevance > RELEVANT + caution) or not self._attributable():
            return self.closest()
        best = (used or self.observer.ranked())[0]
        if asks_who_spoke(inquiry.question) and (speaker := self._speaker(best)):
            return self._choose(speaker, [best]) if inquiry.options else self._verdict(speaker, [best])
        if inquiry.options:
            return self._choose(reading.answer if reading and sure else "", used)
        if is_yes_or_no(inquiry.question):
            return self._confirm(used)
        quote = self._verdict(inquiry.timeline.passages[best].text, [best])
        if asks_for_quote(inquiry.question):
            return quote
        foreign = not is_english(inquiry.question)
        direct = reading is not None and reading.margin > PHRASE_WILL_DO and not asks_to_explain(inquiry.question)
        if (wants_prose(inquiry.question) and not direct) or foreign or inquiry.settings.writer == "llm":
            written = self._write(used)
            if written.text:
                return written
        if not (reading and sure):
            return self.closest()
        return quote if asks_to_explain(inquiry.question) else self._verdict(_as_reply(reading.answer), used)

    def _attributable(self) -> bool:
        """Nothing tells voices apart, so a person's words need their name on a subtitle, or said or shown nearby."""
        person, ranked = quoted_person(self.inquiry.question), self.observer.ranked()
        if person is None:
            return True
        index = self.reading.passage if self.reading else ranked[0]
        named = self._speaker(index) or self._text(context(self.inquiry.timeline, index))
        if not set(terms(person)).isdisjoint(terms(self.observer.as_asked(named))):
            return True
        self.inquiry.trace.notes.append(f"Nothing there shows that the words are {person}'s.")
        return False

    def _speaker(self, index: int) -> str:
        """The label that subtitles give a passage, if any."""
        at = self.inquiry.timeline.passages.window(index)
        spoken = self.inquiry.timeline.records[at.video.id].findings.utterances
        return next((said.speaker for said in spoken if at.start <= said.middle <= at.end), "")

    def _choose(self, extracted: str, used: Sequence[int]) -> Verdict:
        options, heard = self.inquiry.options, set(terms(extracted))
        shares = [len(heard.intersection(terms(option))) / max(len(set(terms(option))), 1) for option in options]
        if max(shares) >= 0.5 and shares.count(max(shares)) == 1:
            return self._verdict(options[shares.index(max(shares))], used)
        quotes = self._quotes(used, reply_tokens=8)
        if not quotes:
            return self.closest()
        chosen = writing.choose(self.inquiry, self._text(quotes), options)
        # An option that shares no word with the quotes came from the model's memory.
        grounded = used or is_yes_or_no(self.inquiry.question) or set(terms(chosen)) & set(terms(self._text(quotes)))
        return self._verdict(chosen, self._sources(chosen, quotes)) if grounded else self.closest()

    def _confirm(self, used: Sequence[int]) -> Verdict:
        quotes = self._quotes(used, reply_tokens=1)
        coverage, pertinent = self.observer.coverage(quotes), self.relevance > PERTINENT
        if not quotes or not (pertinent or coverage >= CONFIRMABLE):
            return self.closest()
        holds = writing.confirm(self.inquiry, self._text(quotes))
        # The LLM also says no to whatever the quotes pass over in silence.
        if holds is None or not (holds or pertinent or coverage >= WHOLE_QUESTION):
            return self.closest()
        return self._verdict("Yes." if holds else "No.", self._by_rank(quotes)[:2])

    def _write(self, used: Sequence[int]) -> Verdict:
        quotes = self._quotes(used, writing.ANSWER_TOKENS // 2)
        reply = writing.write(self.inquiry, self._text(quotes)) if quotes else None
        translated = not is_english(self.inquiry.question)
        if reply is None or not supported(reply, self._text(quotes), self.inquiry.question, paraphrase=translated):
            return Verdict()
        return self._verdict(reply, self._sources(reply, quotes))

    def _quotes(self, used: Sequence[int], reply_tokens: int) -> list[int]:
        """The best passages and what surrounds them, as far as the LLM has time to read."""
        observer, timeline = self.observer, self.inquiry.timeline
        room = writing.room(self.inquiry, reply_tokens)
        best = [*used, *(index for index in observer.ranked() if observer.relevance[index] > self.relevance - 3)]
        allowed = self.inquiry.open_passages
        around = [index for index in context(timeline, best[0], limit=90) if allowed[index]]
        return within_length(timeline, [*best, *around], room) if room else []

    def _text(self, quotes: Sequence[int]) -> str:
        return excerpt(self.inquiry.timeline, quotes).text

    def _by_rank(self, quotes: Sequence[int]) -> list[int]:
        return sorted(quotes, key=lambda index: -self.observer.relevance.get(index, -20))

    def _sources(self, reply: str, quotes: Sequence[int]) -> list[int]:
        """The fewest quotes that account for the reply's words."""
        unexplained = set(terms(reply)) - set(terms(self.inquiry.question))
        held = {index: set(terms(self.inquiry.timeline.passages[index].text)) for index in self._by_rank(quotes)}
        sources: list[int] = []
        while True:
            index = max(held, key=lambda index: len(held[index] & unexplained))
            if len(held[index] & unexplained) <= bool(sources):
                return sources or list(held)[:1]
            sources.append(index)
            unexplained -= held[index]

    def _verdict(self, text: str | None, passages: Sequence[int]) -> Verdict:
        cite = self.inquiry.cite_passage
        return Verdict(text, tuple(cite(index, self.observer.chance(index)) for index in dict.fromkeys(passages)))
