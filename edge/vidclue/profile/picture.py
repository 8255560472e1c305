"""The `[picture]` table: how frames are sampled and screen text is read."""

from typing import Literal

from pydantic import Field

from vidclue.profile.section import Section

Decoder = Literal["auto", "cpu", "cuda", "videotoolbox", "d3d11va", "vaapi"]


class PictureSettings(Section):
    shortest_event: float = Field(default=2.0, ge=0.5, le=60)
    """Seconds. Nothing that stays in view this long falls between two looks. Busy video is sampled this often."""
    contrast: int = Field(default=12, ge=4, le=100)
    """The least difference, in levels out of 255, that counts as a change. Noise raises it."""
    read_text: bool = True
    thumbnail_mb_per_hour: float = Field(default=7.0, ge=1, le=1000)
    decoder: Decoder = "auto"
    """`auto` takes a video decoding device if there is one, unless `runtime.device` is `cpu`."""
