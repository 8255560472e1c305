"""SmolVLM's vision tower as an ONNX graph, which sees each frame as one tile."""

from functools import partial

import cv2
import numpy as np

from vidclue.catalog import Model
from vidclue.engines.lazy import Lazy
from vidclue.engines.llama.decoder import Decoder, Item, Picture
from vidclue.engines.session import Sessions
from vidclue.records import Image

VISION = "vision.onnx"


class TileEye:
    def __init__(self, model: Model, sessions: Sessions, decoder: Decoder) -> None:
        settings = model.settings()
        self._side: int = settings["image_size"]
        self._before = decoder.vocabulary.encode(settings["before_image"], control=True)
        self._after = decoder.vocabulary.encode(settings["after_image"], control=True)
        self._decoder = decoder
        self._session = Lazy(partial(sessions.open, model, VISION))

    def look(self, image: Image) -> list[Item]:
        shrinks = min(image.shape[:2]) >= self._side
        tile = cv2.resize(image, (self._side, self._side), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
        rows = np.ascontiguousarray(self._session().run({"pixels": tile[None]})[0][0], np.float32)
        return [*self._before, Picture(rows, partial(self._decoder.read_embeddings, rows)), *self._after]

    def close(self) -> None:
        self._session.release()
