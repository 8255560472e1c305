"""Getting a checkpoint. This is the only module that downloads one."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from vidclue.catalog import Manifest


@contextmanager
def checkpoint(manifest: Manifest) -> Iterator[Path]:
    if manifest.source.startswith("package:"):
        yield Path(find_spec(manifest.source.removeprefix("package:")).submodule_search_locations[0])
    elif Path(manifest.source).is_absolute():
        yield Path(manifest.source)
    else:
        from huggingface_hub import snapshot_download

        yield Path(
            snapshot_download(
                manifest.source,
                revision=manifest.revision,
                allow_patterns=list(manifest.files),
                ignore_patterns=["onnx/*", "openvino/*", "runs/*"],
            )
        )
