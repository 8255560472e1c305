"""Join what the stages found into passages, segments and the knowledge graph."""

from concurrent.futures import ThreadPoolExecutor

from vidclue.engines import Engines
from vidclue.indexing.entities import knowledge_graph
from vidclue.indexing.passages import embed, headings, screen_passages, speech_passages
from vidclue.indexing.segments import segments
from vidclue.indexing.spelling import spell_from_screen
from vidclue.profile import Profile
from vidclue.records import Findings, Structure


def structure(duration: float, findings: Findings, engines: Engines, profile: Profile) -> Structure:
    titles = headings(findings.screen_texts)
    screen = screen_passages(findings.screen_texts, titles)
    speech = spell_from_screen(speech_passages(findings.utterances, titles), screen)
    nodes = segments(duration, findings.frames, titles, speech, profile.method)
    drafts = sorted(speech + screen, key=lambda draft: draft.start)
    if not drafts:
        return Structure(segments=nodes)
    with ThreadPoolExecutor(1) as beside:
        passages = beside.submit(lambda: embed(drafts, engines.text))
        llm = engines.llm if profile.method.extractor == "llm" else None
        mentions, relations = knowledge_graph(drafts, engines.tagger, llm)
        return Structure(passages.result(), nodes, mentions, relations)
