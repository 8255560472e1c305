"""Whisper's log-mel spectrogram."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vidclue.media.sound import Samples

_COLUMNS = 3000
_LENGTH = 400
_HOP = 160
_TAPER = np.hanning(_LENGTH + 1)[:-1].astype(np.float32)


def spectrogram(samples: Samples, filters: NDArray[np.float32]) -> NDArray[np.float32]:
    """Bands × 3,000 columns, for up to 30 seconds. `filters` is bands × frequencies."""
    padded = np.pad(np.pad(samples, (0, _COLUMNS * _HOP - len(samples))), _LENGTH // 2, mode="reflect")
    spectrum = np.fft.rfft(sliding_window_view(padded, _LENGTH)[::_HOP][:_COLUMNS] * _TAPER)
    power = spectrum.real**2 + spectrum.imag**2
    # Not a matrix product: BLAS would wake a pool of threads that spin on the cores of the other workers.
    bands = np.stack([np.einsum("tf,f->t", power[:, row > 0], row[row > 0]) for row in filters])
    levels = np.log10(np.maximum(bands, 1e-10))
    scaled: NDArray[np.float32] = (np.maximum(levels, levels.max() - 8) + 4) / 4
    return scaled
