"""Ask long videos questions on your own machine, and get the moments that show the answer."""

import os
from typing import TYPE_CHECKING

# These libraries read their switches on import, some from native code, so they are set before any of them loads.
os.environ.update(
    ORT_DISABLE_TELEMETRY="1",
    OPENVINO_TELEMETRY_OPTOUT="1",
    NNCF_CI="1",
    HF_HUB_DISABLE_TELEMETRY="1",
)

if TYPE_CHECKING:
    from vidclue.library import Library

__all__ = ["Library"]


def __getattr__(name: str) -> object:
    """Import `Library` on first use, so that `vidclue --help` does not pay for it."""
    if name == "Library":
        from vidclue.library import Library

        return Library
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
