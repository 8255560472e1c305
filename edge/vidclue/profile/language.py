"""The `[language]` table: how the LLM and the VLM are run."""

from typing import Annotated, Literal

from pydantic import Field

from vidclue.profile.section import Section


class LanguageSettings(Section):
    context: int = Field(default=4096, ge=256, le=1_048_576)
    """The most tokens in a prompt and its reply. Memory is taken only as prompts need it."""
    gpu_layers: Literal["auto"] | Annotated[int, Field(ge=0, le=9999)] = "auto"
    """How many layers llama.cpp puts on a GPU. `auto` is all of them, if there is a GPU."""
    mmproj: str = ""
    """The vision file that belongs to `models.vlm`, when that is the path of a GGUF file."""
    llm_server: str = ""
    """The address of an OpenAI-compatible server, such as http://127.0.0.1:11434/v1. It knows `models.llm` by name."""
    vlm_server: str = ""
    """The same for `models.vlm`."""
    allow_remote: bool = False
    """Whether a server may be on another machine. It is sent frames, transcripts and questions."""
    timeout: float = Field(default=120, gt=0)
    """Seconds to wait for a server."""

    def server(self, role: str) -> str:
        return {"llm": self.llm_server, "vlm": self.vlm_server}.get(role, "")

    def outside_catalog(self, role: str, name: str) -> bool:
        """Whether that model is on a server, or a file of the user's own, so that there is nothing to install."""
        return bool(self.server(role)) or (role in ("llm", "vlm") and name.lower().endswith(".gguf"))
