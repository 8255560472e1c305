"""`vidclue serve`."""

import ipaddress
import os
import re
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from threading import Thread

import click

from vidclue.cli import options
from vidclue.cli.printing import show, tell
from vidclue.errors import InputError, VidclueError
from vidclue.library import Library

PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SHORTEST_TOKEN = 8

folders_argument = click.argument(
    "folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path), metavar="[FOLDER]..."
)


@click.command(
    epilog="""\b
Examples:
  vidclue serve
  vidclue serve ~/Videos/course
  vidclue serve /srv/cameras --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem"""
)
@folders_argument
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A host name that clients reach it by.")
@click.option("--tls-cert", type=PEM_FILE, help="Serve HTTPS with this certificate chain.")
@click.option("--tls-key", type=PEM_FILE, help="The certificate's private key, if it is in a file of its own.")
@click.option(
    "--max-upload",
    type=click.FloatRange(0, 1e6),
    default=20,
    show_default=True,
    metavar="GB",
    help="The largest file that clients may send. 0 turns uploads off.",
)
def command(
    folders: tuple[Path, ...],
    host: str,
    port: int,
    names: tuple[str, ...],
    tls_cert: Path | None,
    tls_key: Path | None,
    max_upload: float,
) -> None:
    """Run the web page and the HTTP API, and print the link to open.

    Clients see the videos in the FOLDERs, which are indexed if they are new, and those they upload. Without a FOLDER,
    they see the whole library and can add to it only by upload. The token is VIDCLUE_TOKEN, or else new at each start.
    """
    import uvicorn

    from vidclue.server.app import create_app
    from vidclue.server.services import Settings

    if tls_key and not tls_cert:
        raise InputError("--tls-key needs its certificate. Add --tls-cert.")
    chosen_token = _token_from_environment()
    token = chosen_token or secrets.token_urlsafe(24)
    settings = Settings(token, folders, (host, socket.gethostname(), *names), round(max_upload * 1e9))
    library = options.open_library()
    with _listen(host, port) as listener:
        config = uvicorn.Config(
            create_app(library, settings),
            ssl_certfile=tls_cert,
            ssl_keyfile=tls_key,
            ws="none",
            lifespan="on",
            log_level="warning",
            access_log=False,  # It would hold the keys of videos, and the names of uploads.
            server_header=False,
            timeout_graceful_shutdown=2,  # A paused player keeps its request open for ever.
        )
        try:
            config.load()
        except OSError as error:
            raise InputError(f"{tls_cert}: not usable for TLS ({error}). Give a PEM certificate and its key.") from None
        _announce(listener, host, secure=tls_cert is not None, token=None if chosen_token else token)
        warming = Thread(target=_warm, args=[library])
        warming.start()
        # uvicorn raises the signal again once it has shut down in good order.
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
        warming.join()


def _warm(library: Library) -> None:
    try:
        library.warm()
    except VidclueError as error:
        tell(f"Questions will fail: {error}", "yellow")


def _token_from_environment() -> str:
    token = os.environ.get("VIDCLUE_TOKEN", "").strip()
    if token and not (len(token) >= SHORTEST_TOKEN and re.fullmatch("[!-~]+", token)):
        raise InputError(f"VIDCLUE_TOKEN is too short or not plain ASCII. Use {SHORTEST_TOKEN} characters or more.")
    return token


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --port or --host."
        ) from None
    # asyncio does this only for sockets of its own making. Without it, a reply's body waits 40 ms for its header's ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(listener: socket.socket, host: str, *, secure: bool, token: str | None) -> None:
    """A token that the owner set is not printed, since a service's output goes to a log."""
    bound, port = listener.getsockname()[:2]
    address = ipaddress.ip_address(bound)
    name = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host
    link = f"{'https' if secure else 'http'}://{name}:{port}/"
    if not (secure or address.is_loopback):
        tell("The token and the videos will cross the network unencrypted. Add --tls-cert, or a TLS proxy.", "yellow")
    tell("Open this link" + ("" if token else ", and give it VIDCLUE_TOKEN") + ". Ctrl-C stops the server.")
    show(f"{link}#token={token}" if token else link, bold=True)
