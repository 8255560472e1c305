"""The `[method]` table: the constants and switches of the method."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from vidclue.profile.section import Section

Share = Annotated[float, Field(ge=0, le=1)]


class Costs(Section):
    """Seconds for each action, which the planner starts from and corrects as it goes. `vidclue tune` measures them."""

    embed: PositiveFloat = 0.04
    """One text, through both text encoders."""
    rerank: PositiveFloat = 0.012
    """One passage."""
    read: PositiveFloat = 0.0006
    """One word, through the reader."""
    ocr: PositiveFloat = 0.4
    """One frame."""
    look: PositiveFloat = 0.8
    """One frame: decoded, and put through the VLM with a short question."""
    describe: PositiveFloat = 0.025
    """One token from the VLM."""
    prompt: PositiveFloat = 0.014
    """One word into the LLM."""
    write: PositiveFloat = 0.055
    """One token from the LLM."""


class MethodSettings(Section):
    # Segments and entities, fixed when a video is indexed.
    cut_below: Share = 0.82
    shortest_segment: PositiveFloat = 2.0
    longest_segment: PositiveFloat = 30.0
    extractor: Literal["rules", "llm"] = "rules"

    # The affinity graph.
    alpha: Share = 0.6
    tau: PositiveFloat = 30.0
    top_k: PositiveInt = 8
    text_affinity: Share = 0.5

    # The loop.
    beta: Annotated[float, Field(ge=0, lt=1)] = 0.3
    rounds: PositiveInt = 7
    steps: PositiveInt = 32
    lexical_screen: Share = 0.7
    lexical_speech: Share = 0.5
    lexical_visual: Share = 0.3
    weak_below: Share = 0.2
    selected: PositiveInt = 8
    suppression: Share = 0.2

    # Who does what.
    router: Literal["classifier", "llm"] = "classifier"
    planner: Literal["rules", "llm"] = "rules"
    writer: Literal["auto", "llm"] = "auto"
    budget: PositiveFloat = 10.0
    costs: Costs = Costs()

    # Each of these turns one part of the method off, to measure what it is worth.
    retrieval: bool = True
    facets: bool = True
    loop: bool = True
    diffusion: bool = True
    text: bool = True
    graph: bool = True
    timeline: bool = True
