"""The JSON that the API and the MCP server take and give. `library.jsonform` makes what these describe."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, BeforeValidator, ConfigDict, Field

from vidclue.library.questions import LONGEST_QUESTION
from vidclue.records import SOURCES, Route, Source


def encodable(value: object) -> str:
    """A file's name need not be valid Unicode, but JSON must be."""
    return str(value).encode(errors="replace").decode()


Text = Annotated[str, BeforeValidator(encodable)]
Words = Annotated[str, Field(max_length=LONGEST_QUESTION)]
Time = Annotated[
    Annotated[float, Field(ge=0, allow_inf_nan=False)] | Annotated[str, Field(max_length=100)] | None,
    Field(description='Seconds, a time in the video such as "12:30", or a date such as "14 March 02:00".'),
]


class Strict(BaseModel):
    """A misspelt key is refused, since ignoring it would answer another question."""

    model_config = ConfigDict(extra="forbid")


class Where(Strict):
    video_id: int | None = Field(default=None, description="Only this video.")
    folder: Words | None = Field(default=None, description="Only the videos in this folder.")
    start: Time = None
    end: Time = None


class Question(Where):
    question: Words
    options: list[Words] = Field(default=[], max_length=26, description="The choices of a multiple-choice question.")
    budget: float | None = Field(default=None, gt=0, le=300, description="Seconds to spend. By default, the profile's.")
    route: Literal["auto"] | Route = "auto"


class Search(Where):
    query: Words = ""
    image: Base64Bytes | None = Field(default=None, description="A JPEG or PNG picture to look for, in Base64.")
    sources: list[Source] = Field(default=list(SOURCES), min_length=1)
    limit: int = Field(default=10, ge=1, le=200)


class NewJob(Strict):
    path: Words = Field(description="A file or a folder, inside a folder that the server was started with.")


class Problem(BaseModel):
    detail: Text


class Video(BaseModel):
    id: int
    video: Text = Field(description="Its path.")
    duration: float
    has_picture: bool
    has_sound: bool
    frame_rate: str
    recorded_at: datetime | None
    complete: bool = Field(description="False while some part of it is still to be indexed.")


class Utterance(BaseModel):
    start: float
    end: float
    text: str
    language: str
    speaker: str


class Transcript(BaseModel):
    utterances: list[Utterance]
    notes: list[Text]


class Window(BaseModel):
    video: Text
    video_id: int
    start: float
    end: float


class Citation(Window):
    source: Source
    text: str
    score: float
    recorded_at: datetime | None = Field(description="When this moment was recorded.")
    missing: bool = Field(description="Whether the file is gone.")


class Hits(BaseModel):
    hits: list[Citation]
    notes: list[Text]


class Step(BaseModel):
    kind: str = Field(description="route, facet, observe, escalate or answer; or token, the answer's next piece.")
    text: Text
    score: float | None = None
    video: Text | None = None
    video_id: int | None = None
    start: float | None = None
    end: float | None = None


class Belief(Window):
    value: float = Field(description="How likely this range is to hold the answer, from 0 to 1.")
    visited: bool


class Answer(BaseModel):
    question: str
    answer: Text | None = Field(description="Null when the videos do not say.")
    route: Route
    seconds: float
    citations: list[Citation]
    closest: list[Citation] = Field(description="The nearest quotes, when there is no answer.")
    notes: list[Text] = Field(description="How times were understood, and what was not examined.")


class ExplainedAnswer(Answer):
    steps: list[Step]
    belief: list[Belief]
    spent: dict[str, float] = Field(description="Seconds by action.")


class Event(BaseModel):
    """One line of a streamed answer. Steps come first, and then a result or an error."""

    step: Step | None = None
    result: ExplainedAnswer | None = None
    error: Text | None = None


class Job(BaseModel):
    """The indexing of a file or a folder."""

    id: str
    path: Text
    name: Text
    state: Literal["queued", "running", "done", "failed", "cancelled"]
    progress: float = Field(description="From 0 to 1.")
    file: Text = Field(description="The name of the file being indexed.")
    video_ids: list[int]
    errors: list[Text]
    notes: list[Text]

    model_config = ConfigDict(from_attributes=True)
