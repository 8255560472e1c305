"""The `[models]` table: the model that plays each role."""

from typing import Annotated, Literal

from pydantic import Field

from vidclue.profile.section import Section

Role = Literal["image_text", "text", "reranker", "reader", "tagger", "llm", "vlm", "speech", "vad", "ocr"]
ModelName = Annotated[str, Field(min_length=1)]


class ModelSettings(Section):
    image_text: ModelName
    text: ModelName
    reranker: ModelName
    reader: ModelName
    tagger: ModelName
    llm: ModelName
    vlm: ModelName
    speech: ModelName
    vad: ModelName
    ocr: ModelName
