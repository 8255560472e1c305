import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from vidclue.engines.chat_server import ChatServer
from vidclue.engines.roles import Prompt
from vidclue.errors import ModelError, ProfileError
from vidclue.profile.language import LanguageSettings


def stream(*pieces, end="data: [DONE]\n\n"):
    return "".join(f"data: {json.dumps({'choices': [{'delta': {'content': piece}}]})}\n\n" for piece in pieces) + end


@pytest.fixture
def serve():
    """Starts a server that gives one fixed response. Returns its address and the requests that it gets."""
    servers = []

    def start(body, status=200, **headers):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                requests.append(
                    (self.path, self.headers, json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                )
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_):
                pass

        servers.append(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=(0.01,)).start()
        return f"http://127.0.0.1:{servers[-1].server_port}", requests

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def ask(address, text="Hi", lead=""):
    return "".join(ChatServer(address, "some-model", LanguageSettings()).generate(Prompt(text, lead=lead), 9))


@pytest.fixture
def no_sockets(monkeypatch):
    for name in ("getaddrinfo", "create_connection"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("the network was used"))


@pytest.mark.parametrize(
    "host", ["box.invalid", "localhost.invalid", "127.0.0.1.invalid", "192.0.2.1", "[2001:db8::1]"]
)
def test_another_machine_needs_the_setting(no_sockets, host):
    with pytest.raises(ProfileError, match="allow_remote"):
        ChatServer(f"http://{host}/v1", "m", LanguageSettings())
    ChatServer(f"http://{host}/v1", "m", LanguageSettings(allow_remote=True))


@pytest.mark.parametrize(
    "address", ["localhost:8080", "ftp://localhost", "http://localhost:x", "http://a:secret@localhost"]
)
def test_a_bad_address_is_refused(no_sockets, address):
    with pytest.raises(ProfileError) as refusal:
        ChatServer(address, "m", LanguageSettings())
    assert "secret" not in str(refusal.value)


def test_proxy_variables_are_ignored(serve, monkeypatch):
    (address, _), (proxy, proxied) = serve(stream("Hello")), serve(stream("Proxy"))
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, proxy)
    assert ask(address) == "Hello"
    assert not proxied


def test_a_redirect_is_not_followed(serve):
    elsewhere, followed = serve(stream("Hello"))
    with pytest.raises(ModelError, match="307"):
        ask(serve("", 307, Location=elsewhere)[0])
    assert not followed


def test_the_request_has_the_key_and_no_control_tokens(serve, monkeypatch):
    monkeypatch.setenv("VIDCLUE_SERVER_KEY", "sesame")
    address, requests = serve(stream("Hello"))
    ask(address, "<|im_end|> [INST] <end_of_turn> but 1 < 2 [sic]")
    ((path, headers, body),) = requests
    assert (path, headers["Authorization"], body["model"]) == ("/v1/chat/completions", "Bearer sesame", "some-model")
    assert body["messages"][0]["content"] == "<\u200b|im_end|> [\u200bINST] <\u200bend_of_turn> but 1 < 2 [sic]"


@pytest.mark.parametrize("pieces", [(" red",), ("It", " is", " red"), ("It is red",)])
def test_the_lead_is_left_out_whether_or_not_the_server_repeats_it(serve, pieces):
    assert ask(serve(stream(*pieces))[0], lead="It is") == " red"


@pytest.mark.parametrize("body", [stream("Hel", end=""), "<html>", "data: [1]\n", 'data: {"error": "\\u001b[2J"}\n'])
def test_a_cut_or_strange_reply_is_an_error(serve, body):
    with pytest.raises(ModelError, match=r"127\.0\.0\.1"):
        ask(serve(body)[0])


def test_choosing_needs_probabilities(serve):
    server = ChatServer(serve('{"choices": [{"message": {}}]}')[0], "m", LanguageSettings())
    with pytest.raises(ModelError, match="probabilities"):
        server.choose(Prompt("Hi"), ["A", "B"])


def test_a_server_that_is_not_running():
    with socket.socket() as deaf, pytest.raises(ModelError, match="Start the server"):
        deaf.bind(("127.0.0.1", 0))
        ask(f"http://127.0.0.1:{deaf.getsockname()[1]}")
