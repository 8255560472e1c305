"""The picture stage: one span of a video in; frames, screen text and damaged ranges out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, pairwise

import cv2
import numpy as np

from vidclue.engines import Engines
from vidclue.engines.lazy import Lazy
from vidclue.indexing import thumbnails
from vidclue.indexing.details import Spotter, close_up
from vidclue.indexing.looks import moments
from vidclue.indexing.sampling import Sample, samples
from vidclue.indexing.screen import ScreenReader
from vidclue.media.acceleration import accelerator
from vidclue.media.recording import Recording, open_container
from vidclue.media.rendering import Renderer
from vidclue.media.scanning import LARGEST_SIDE, Glimpse, Scanner
from vidclue.profile import Profile
from vidclue.records import Findings, Frame, Gap, Image, ScreenText, Span, Vector

_PROGRESS_STEP = 3.0
_CAPTION_WORDS = 8


@dataclass(frozen=True, slots=True)
class _Seen:
    sample: Sample
    image: Image
    text: str
    vector: Callable[[], Vector]
    """It may still be in the making, while the next sample is looked for."""


def watch(
    recording: Recording, span: Span, engines: Engines, profile: Profile, advance: Callable[[float], None]
) -> Findings:
    """`advance` is told how many more seconds of the span are done. It may raise, to cancel."""
    if not recording.has_picture:
        return Findings()
    # Parts already run on every core, and OpenCV's own pool would only spin beside them.
    cv2.setNumThreads(1)
    settings = profile.picture
    on_processor = settings.decoder == "auto" and profile.runtime.device == "cpu"
    thumbnailer = thumbnails.Thumbnailer(settings.thumbnail_mb_per_hour)
    frames: list[Frame] = []
    texts: list[ScreenText] = []
    with open_container(recording.path, None if on_processor else accelerator(settings.decoder)) as container:
        scanner = Scanner(container, recording, engines.sessions.threads_per_worker)
        glimpses = _reporting(scanner.glimpses(span, settings.shortest_event), span, advance)
        for seen, following in pairwise(chain(_see(glimpses, scanner.renderer, span, engines, profile), [None])):
            assert seen is not None
            frame = _frame(seen, following.sample.start if following else span.end)
            frames.append(replace(frame, thumbnail=thumbnailer.thumbnail(seen.image, frame.seconds)))
            if texts and (texts[-1].text, texts[-1].end) == (seen.text, frame.start):
                texts[-1] = replace(texts[-1], end=frame.end)
            elif seen.text:
                texts.append(ScreenText(frame.start, frame.end, seen.text))
    return Findings(screen_texts=tuple(texts), frames=tuple(frames), gaps=_gaps(scanner.damaged, span, recording))


def _see(
    glimpses: Iterable[Glimpse], renderer: Renderer, span: Span, engines: Engines, profile: Profile
) -> Iterator[_Seen]:
    settings = profile.picture
    reader = ScreenReader(engines.ocr) if settings.read_text else None
    spotter = Spotter(settings.contrast)
    text = ""
    for sample in samples(moments(glimpses, settings.contrast), span.start, settings):
        small = renderer.render(sample.look.frame, thumbnails.LARGEST_SIDE)
        full = Lazy(partial(renderer.render, sample.look.frame, LARGEST_SIDE))
        text_before, text = text, ""
        if reader and (sample.is_still or reader.suspects_text(small)):
            text = reader.read(full(), renderer.upright(sample.restless), is_still=sample.is_still)
        views = [small]
        thing = spotter.small_thing(sample)
        # On a page of text, the small thing is a word or the pointer.
        if thing is not None and text == text_before and len(text.split()) <= _CAPTION_WORDS:
            views.append(close_up(full(), renderer.upright(thing)))
        yield _Seen(sample, small, text, engines.sessions.crew.hand_over(partial(_embed, views, engines)))


def _embed(views: list[Image], engines: Engines) -> Vector:
    vector: Vector = engines.image_text.embed_images(views).sum(axis=0)
    vector /= np.linalg.norm(vector)
    return vector


def _frame(seen: _Seen, end: float) -> Frame:
    sample = seen.sample
    return Frame(sample.start, end, max(sample.start, sample.look.time), seen.vector(), sample.change, sample.cut)


def _reporting(glimpses: Iterable[Glimpse], span: Span, advance: Callable[[float], None]) -> Iterator[Glimpse]:
    reported = span.start
    for glimpse in glimpses:
        if glimpse.time - reported >= _PROGRESS_STEP:
            advance(glimpse.time - reported)
            reported = glimpse.time
        yield glimpse
    advance(span.end - reported)


def _gaps(damaged: Iterable[Span], span: Span, recording: Recording) -> tuple[Gap, ...]:
    """The damaged ranges of the span, joined where they touch. The last span also has what a truncated file lost."""
    ranges = [(max(broken.start, span.start), min(broken.end, span.end)) for broken in damaged]
    if recording.missing and span.end >= recording.duration - 1e-6:
        ranges.append((span.end, recording.missing.end))
    gaps: list[Gap] = []
    for start, end in sorted(ranges):
        if gaps and start <= gaps[-1].end:
            gaps[-1] = replace(gaps[-1], end=max(end, gaps[-1].end))
        elif start < end:
            gaps.append(Gap(start, end, "visual", "damaged"))
    return tuple(gaps)
