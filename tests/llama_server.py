"""Stock llama.cpp's server, on loopback."""

import http.client
import shutil
import socket
import subprocess
import time
from contextlib import closing, contextmanager, suppress

import gguf
import pytest

from vidclue.engines.hardware import usable_cores


@contextmanager
def llama_server(model, folder):
    """Serves an exported model, and yields its address."""
    program = shutil.which("llama-server")
    if not program:
        pytest.skip("llama-server is not installed")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [program, "--offline", "--host", "127.0.0.1", "--port", str(port), "-c", "512", "-np", "1", "--no-warmup"]
    command += ["-t", str(usable_cores()), "-m", model.path("decoder.gguf")]
    if model.has("mmproj.gguf"):
        command += ["--mmproj", _with_small_tiles(model.path("mmproj.gguf"), folder / "mmproj.gguf")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 120
            while not _is_ready(port):
                assert process.poll() is None, f"llama-server cannot load {model.name}"
                assert time.monotonic() < deadline, "llama-server did not start"
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def _is_ready(port):
    with suppress(OSError), closing(http.client.HTTPConnection("127.0.0.1", port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def _with_small_tiles(source, target):
    """The same weights in float32, on tiles of 256 px. conda-forge's build takes half a minute for the real one."""
    reader, writer = gguf.GGUFReader(source), gguf.GGUFWriter(target, "clip")
    for key, field in reader.fields.items():
        if key.startswith("clip."):
            value = 256 if key.endswith("image_size") else field.contents()
            writer.add_key_value(key, value, field.types[0], field.types[-1])
    for tensor in reader.tensors:
        data = tensor.data
        if tensor.name == "v.position_embd.weight":
            data = data.reshape(32, 32, -1)[::2, ::2].reshape(256, -1)
        writer.add_tensor(tensor.name, data.astype("float32"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return target
