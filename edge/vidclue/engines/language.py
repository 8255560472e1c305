"""Loading the LLM and the VLM: from the catalog, from a GGUF file of the user's own, or on a server."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from vidclue.catalog import find_model
from vidclue.errors import ProfileError

if TYPE_CHECKING:
    from vidclue.engines.roles import LanguageModel
    from vidclue.engines.session import Sessions
    from vidclue.profile import Profile


def load_llm(profile: Profile, sessions: Sessions) -> LanguageModel:
    return _load("llm", profile.models.llm, profile, sessions)


def load_vlm(profile: Profile, sessions: Sessions) -> LanguageModel:
    return _load("vlm", profile.models.vlm, profile, sessions)


def _load(role: Literal["llm", "vlm"], name: str, profile: Profile, sessions: Sessions) -> LanguageModel:
    settings = profile.language
    if address := settings.server(role):
        from vidclue.engines.chat_server import ChatServer

        return ChatServer(address, name, settings)

    from vidclue.engines.llama.loading import open_exported, open_files

    if not settings.outside_catalog(role, name):
        return open_exported(find_model(name, role), settings, sessions)
    if role == "vlm" and not settings.mmproj:
        raise ProfileError(f"{name}: a VLM needs its vision file too. Set language.mmproj to that file's path.")
    mmproj = Path(settings.mmproj).expanduser() if role == "vlm" else None
    return open_files(Path(name).expanduser(), mmproj, settings, sessions)
