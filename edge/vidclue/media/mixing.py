"""Making speech as plain as it can be: one channel, at a steady level."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

# Films keep dialogue in the centre, and music and effects around it.
_WEIGHTS = {"FC": 2.0, "LFE": 0.0, "BL": 0.5, "BR": 0.5, "SL": 0.5, "SR": 0.5}
_OPPOSED = -0.5

_QUIET_PEAK = 0.25
_MOST_GAIN = 300
_LEVEL_STEP = 4000
_LEVEL_REACH = 4


def downmix(channels: NDArray[np.float32], names: Sequence[str]) -> NDArray[np.float32]:
    """Channels × samples as one channel. A channel in opposite phase is turned over, or it would cancel the others."""
    channels = np.nan_to_num(channels, posinf=0, neginf=0).clip(-4, 4)
    if len(channels) == 1:
        return channels.ravel()
    weights = [_WEIGHTS.get(name, 1.0) for name in names]
    mix = np.zeros(channels.shape[1], np.float32)
    for channel, weight in zip(channels, weights, strict=True):
        opposed = (mix * channel).sum() < _OPPOSED * np.sqrt((mix * mix).sum() * (channel * channel).sum())
        mix += channel * (-weight if opposed else weight)
    return mix / sum(weights)


def level(samples: NDArray[np.float32]) -> NDArray[np.float32]:
    """Raise quiet passages, judged by the second before and after. Loud ones are left as they are."""
    if not len(samples):
        return samples
    steps = np.pad(samples, (0, -len(samples) % _LEVEL_STEP)).reshape(-1, _LEVEL_STEP)
    swing = np.pad(np.ptp(steps, axis=1) / 2, _LEVEL_REACH)
    peaks = sliding_window_view(swing, 2 * _LEVEL_REACH + 1).max(axis=1)
    gains = _QUIET_PEAK / peaks.clip(_QUIET_PEAK / _MOST_GAIN, _QUIET_PEAK)
    # Each step slides from the gain before it to its own, as a jump would click.
    earlier = np.r_[gains[:1], gains[:-1]]
    levelled: NDArray[np.float32] = np.outer(gains - earlier, np.linspace(0, 1, _LEVEL_STEP, dtype=np.float32))
    levelled += earlier[:, None]
    steps -= steps.mean(axis=1, keepdims=True)
    levelled *= steps
    return levelled.ravel()[: len(samples)]
