"""The `[speech]` table: how speech is found and transcribed."""

from pydantic import Field, field_validator

from vidclue.profile.section import Section

MAX_VOCABULARY_CHARACTERS = 600


class SpeechSettings(Section):
    language: str = "auto"
    """A code such as `de`. With `auto`, each stretch of speech is transcribed in its own language."""
    vocabulary: tuple[str, ...] = ()
    """Names and jargon, spelled as the transcript should spell them. One text with commas will do."""
    audio_track: int = Field(default=0, ge=0)
    """Counted from 1. With 0, the default track, unless the speech is on another."""
    subtitles: bool = True
    """Whether embedded and sidecar subtitles stand in for the speech that they cover."""
    beams: int = Field(default=2, ge=1, le=6)
    """The width of the search for the likeliest words. 1 is greedy, and the fastest."""
    threshold: float = Field(default=0.5, gt=0, lt=1)
    """The voice detector's probability from which sound counts as speech."""

    @field_validator("language")
    @classmethod
    def _plain_code(cls, language: str) -> str:
        code = language.strip().lower().replace("_", "-").partition("-")[0] or "auto"
        if code != "auto" and not (code.isalpha() and 2 <= len(code) <= 3):
            raise ValueError(f"{language!r} is not a language code. Give one such as en, de or zh, or auto")
        return code

    @field_validator("vocabulary", mode="before")
    @classmethod
    def _split(cls, terms: object) -> object:
        return terms.split(",") if isinstance(terms, str) else terms

    @field_validator("vocabulary")
    @classmethod
    def _fits_the_prompt(cls, terms: tuple[str, ...]) -> tuple[str, ...]:
        terms = tuple(dict.fromkeys(" ".join(term.split()) for term in terms if term.strip()))
        if len(", ".join(terms)) > MAX_VOCABULARY_CHARACTERS:
            raise ValueError(f"it is over {MAX_VOCABULARY_CHARACTERS} characters. Keep the terms that get misheard")
        return terms
