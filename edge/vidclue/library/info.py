"""What the library knows about one video."""

from collections import Counter

from vidclue.library.reports import VideoInfo
from vidclue.library.selection import Chosen
from vidclue.store.contents import Store
from vidclue.store.database import Database
from vidclue.store.runs import Runs


def describe(database: Database, store: Store, chosen: Chosen) -> VideoInfo:
    entry, video = chosen.entry, chosen.video
    findings, structure = store.findings(video.id), store.structure(video.id)
    languages = Counter(said.language for said in findings.utterances if said.language)
    return VideoInfo(
        video=video,
        paths=tuple(copy.path for copy in entry.copies),
        state=chosen.state,
        added_at=entry.added_at,
        recorded_from=entry.recorded_from,
        languages=tuple(language for language, _ in languages.most_common()),
        words=sum(len(said.text.split()) for said in findings.utterances),
        screen_texts=len(findings.screen_texts),
        frames=len(findings.frames),
        captions=sum(passage.source == "visual" for passage in structure.passages),
        entities=len({mention.key for mention in structure.mentions}),
        gaps=findings.gaps,
        notes=findings.notes,
        settings=tuple((stage, settings) for _, stage, settings in Runs(database).settings([video.id])),
    )
