"""Downloading, from a stand-in for the hub on loopback."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
from small_models import own_models_folder  # noqa: F401

from vidclue.catalog import Manifest
from vidclue.catalog.staging import download_folder
from vidclue.errors import ModelError
from vidclue_export import sources

WEIGHTS = bytes(range(256)) * 8000
FILES = {"config.json": b"{}", "model.safetensors": WEIGHTS, "onnx/config.json": b"{}", "../config.json": b"{}"}
MANIFEST = Manifest(name="small", role="text", family="bert", source="makers/small", licence="MIT", bits=8)


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        if "makers/small" not in self.path:
            return self.send_error(404)
        file = self.path.rpartition("/")[2]
        listing = {"id": "makers/small", "sha": "a" * 40, "siblings": [{"rfilename": name} for name in FILES]}
        content = FILES.get(file, json.dumps(listing).encode())
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        self.send_response(206 if start else 200)
        self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
        self.send_header("Content-Length", str(len(content) - start))
        self.end_headers()
        if self.command == "GET":
            self.server.sent.append((file, start))
            self.wfile.write(content[start:])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.sent = []
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(huggingface_hub, "model_info", huggingface_hub.HfApi(endpoint=address).model_info)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def interrupt_midway(first_part):
    with pytest.raises(KeyboardInterrupt), sources.checkpoint(MANIFEST, print) as folder:
        raise KeyboardInterrupt
    (folder / "model.safetensors").unlink()
    (folder / "model.safetensors.partial").write_bytes(first_part)


def test_the_size_is_told_first_and_the_checkpoint_is_not_left_behind(hub):
    told = []
    with sources.checkpoint(MANIFEST, lambda step: told.append((step, len(hub.sent)))) as folder:
        assert sorted(path.name for path in folder.parent.rglob("*.*")) == ["config.json", "model.safetensors"]
    assert told == [("downloading 2 MB from makers/small", 1)]
    assert not download_folder("small").exists()


def test_an_interrupted_download_resumes(hub):
    interrupt_midway(WEIGHTS[:1000])
    hub.sent.clear()
    with sources.checkpoint(MANIFEST, print) as folder:
        assert (folder / "model.safetensors").read_bytes() == WEIGHTS
    assert hub.sent[1:] == [("model.safetensors", 1000)]


def test_a_spoiled_download_is_refused_and_the_next_try_works(hub):
    interrupt_midway(b"?" * 1000)
    with pytest.raises(ModelError, match="checksum"), sources.checkpoint(MANIFEST, print):
        pass
    with sources.checkpoint(MANIFEST, print) as folder:
        assert (folder / "model.safetensors").read_bytes() == WEIGHTS


def test_an_unknown_model_is_named(hub):
    with pytest.raises(ModelError, match="makers/other: the hub has no such model"):
        sources.describe("makers/other")
