import socket

import pytest
from click.testing import CliRunner

from vidclue.cli import cli


def refusal(*arguments, token=""):
    result = CliRunner().invoke(cli, ["serve", *arguments], env={"VIDCLUE_TOKEN": token}, catch_exceptions=False)
    assert result.exit_code == 1
    assert result.stdout == ""
    return result.stderr


def test_a_port_that_is_taken():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another --port" in refusal("--port", str(taken.getsockname()[1]))


@pytest.mark.parametrize("token", ["short", "not plain ascii é"])
def test_a_token_that_cannot_serve(token):
    assert "VIDCLUE_TOKEN" in refusal("--port", "0", token=token)


def test_a_certificate_that_is_not_one(tmp_path):
    (tmp_path / "cert.pem").write_text("words")
    assert "cert.pem: not usable for TLS" in refusal("--port", "0", "--tls-cert", str(tmp_path / "cert.pem"))
