"""Servers for tests, on loopback or in memory."""

import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from threading import Thread

import uvicorn
from starlette.testclient import TestClient

from vidclue.server.app import create_app
from vidclue.server.services import Settings

TOKEN = "a-token-for-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def client_of(library, *folders, **settings):
    """Use it in a `with` block, which starts and stops the server."""
    app = create_app(library, Settings(TOKEN, folders, **settings))
    return TestClient(app, "http://localhost", headers=BEARER)


@contextmanager
def listening(library):
    """The address of a server on loopback, in a thread."""
    server = uvicorn.Server(uvicorn.Config(create_app(library, Settings(TOKEN)), log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@contextmanager
def command_serving(*arguments, env=None):
    """The link that a real `vidclue serve` prints."""
    command = [sys.executable, "-m", "vidclue", "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def eventually(look, patience=180):
    """The first true thing that `look` returns."""
    deadline = time.monotonic() + patience
    while not (found := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def ended_jobs(client):
    eventually(lambda: all(job["state"] not in ("queued", "running") for job in client.get("/api/jobs").json()))
    return client.get("/api/jobs").json()
