"""Where a Dask scheduler is, and how to prove who we are to it."""

import ipaddress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from vidclue.errors import InputError


@dataclass(frozen=True, slots=True)
class Cluster:
    """`address` is such as `tls://head:8786`. Files that are not given come from Dask's own configuration."""

    address: str
    ca_file: Path | None = None
    cert: Path | None = None
    key: Path | None = None

    def __post_init__(self) -> None:
        if "://" not in self.address:
            object.__setattr__(self, "address", f"{'tls' if self.cert else 'tcp'}://{self.address}")
        try:
            url = urlsplit(self.address)
            readable = url.scheme in ("tcp", "tls") and url.hostname and url.port and "@" not in url.netloc
        except ValueError:
            readable = False
        if not readable or self.address != f"{url.scheme}://{url.netloc}":
            raise InputError(f"{self.address!r} is not a scheduler's address. Write it as tls://HOST:PORT.")
        if not is_private(self.address):
            raise InputError(
                f"{self.address}: a cluster that is not on loopback needs TLS, since transcripts cross the network and "
                "its workers run what they are sent. Use tls://, with --tls-ca-file, --tls-cert and --tls-key."
            )


def is_private(address: str) -> bool:
    """Whether what is sent there is encrypted, or stays on this machine."""
    url = urlsplit(address)
    if url.scheme == "tls" or url.hostname == "localhost":
        return True
    try:
        return ipaddress.ip_address(url.hostname or "").is_loopback
    except ValueError:
        return False
