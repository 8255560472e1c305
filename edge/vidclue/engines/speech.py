"""Speech to timed words, whichever backend runs it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from vidclue.catalog import Model, find_model
from vidclue.engines.session import Sessions
from vidclue.errors import ProfileError
from vidclue.media.sound import Samples
from vidclue.profile import Profile
from vidclue.profile.speech import SpeechSettings
from vidclue.records import Span

CLIP_SECONDS = 30
"""The longest clip that a recognizer takes."""


@dataclass(frozen=True, slots=True)
class Word(Span):
    """Timed from the start of its clip. `text` has its punctuation, and the space before it if there is one."""

    text: str


@dataclass(frozen=True, slots=True)
class Heard:
    """One clip's words. A clip that holds no speech has none."""

    words: tuple[Word, ...]
    language: str
    change: float | None = None
    """About when the clip turns to another language. It then has no words: its sides have to be heard apart."""


class SpeechRecognizer(Protocol):
    def transcribe(
        self,
        clips: Sequence[Samples],
        settings: SpeechSettings,
        *,
        likely: str = "",
        advance: Callable[[float], None] = ...,
    ) -> list[Heard]:
        """`likely` is the language to assume in doubt. `advance` hears how many more clips are done, and may raise."""


def load_speech(profile: Profile, sessions: Sessions) -> SpeechRecognizer:
    return open_recognizer(find_model(profile.models.speech, "speech"), sessions)


def open_recognizer(model: Model, sessions: Sessions) -> SpeechRecognizer:
    if "whisper.cpp" in model.manifest.backends:
        from vidclue.engines.whisper_cpp import WhisperCpp

        return WhisperCpp(model, sessions)
    from vidclue.engines.whisper.recognizer import Whisper

    return Whisper(model, sessions)


def check_language(language: str, known: Collection[str], model: str) -> None:
    if language != "auto" and language not in known:
        raise ProfileError(
            f"{model} does not know the language {language!r}. Give auto, or one of: {' '.join(sorted(known))}."
        )


def hint(language: str, vocabulary: Sequence[str]) -> str:
    """What poses as the text before each clip. Whisper tends to keep its spellings and its script."""
    if vocabulary:
        return f" {', '.join(vocabulary)}."
    # Left alone, it switches between simplified and traditional characters, and a search finds only one of them.
    return "以下是普通话的句子。" if language == "zh" else ""


def join_pieces(pieces: Iterable[Word]) -> list[Word]:
    """Join tokens into words. In scripts without spaces, each token is a word. Punctuation takes no time."""
    words: list[Word] = []
    for piece in pieces:
        first = piece.text[0]
        if (
            not words
            or first.isspace()
            or (first.isalnum() and (_is_unspaced(first) or _is_unspaced(words[-1].text[-1])))
        ):
            words.append(piece)
        else:
            last = words[-1]
            spoken = any(character.isalnum() for character in piece.text)
            words[-1] = Word(last.start, piece.end if spoken else last.end, last.text + piece.text)
    return words


def _is_unspaced(character: str) -> bool:
    """Thai, Lao, Tibetan, Burmese, Khmer, Chinese and Japanese, with their punctuation."""
    ranges = (("\u0e00", "\u109f"), ("\u1780", "\u17ff"), ("\u3000", "\u9fff"), ("\uff00", "\uffef"))
    return any(low <= character <= high for low, high in ranges)
