"""Choosing the device that decodes video."""

from functools import cache

import av
from av.codec.hwaccel import HWAccel, hwdevices_available

from vidclue.errors import ModelError

# The devices whose decoders give the same pictures as the processor's, best first.
_DEVICES = ("videotoolbox", "cuda", "d3d11va", "vaapi")


def accelerator(decoder: str) -> HWAccel | None:
    """The device for the setting `picture.decoder`, or None for the processor.

    A codec that the device does not know is still decoded on the processor.
    """
    if decoder == "cpu":
        return None
    if decoder == "auto":
        return next((HWAccel(device) for device in _DEVICES if is_present(device)), None)
    if not is_present(decoder):
        raise ModelError(f"There is no {decoder} device here to decode video. Set picture.decoder=auto.")
    return HWAccel(decoder)


@cache
def is_present(device: str) -> bool:
    if device not in hwdevices_available():
        return False
    try:
        HWAccel(device).create(av.Codec("h264", "r"))
    except (av.FFmpegError, NotImplementedError):
        return False
    return True
