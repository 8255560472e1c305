"""Many clients on loopback against a real `vidclue serve`, while it indexes a video.

    python benchmarks/load.py SEARCHED.mp4 NEW.mp4

It fails on any error but 429, or if searches' 95th percentile is above half a second.
"""

import asyncio
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import click
import httpx2

VIDCLUE = [sys.executable, "-m", "vidclue"]
SHARES = {"search": 70, "thumbnail": 15, "media": 10, "ask": 5}
SEARCH_P95_MS = 500
FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@dataclass(frozen=True)
class Subject:
    """The indexed video. Queries are cut from its transcript, so that hardly any repeats."""

    video_id: int
    duration: float
    words: list[str]

    def request(self, http: httpx2.AsyncClient, kind: str, chance: random.Random) -> httpx2.Request:
        first = chance.randrange(len(self.words) - 6)
        phrase = " ".join(self.words[first : first + chance.randint(2, 6)])
        if kind == "search":
            return http.build_request("POST", "search", json={"query": phrase})
        if kind == "ask":
            return http.build_request("POST", "ask", json={"question": f"What is said about {phrase}?"})
        if kind == "thumbnail":
            at = {"time": chance.uniform(0, self.duration)}
            return http.build_request("GET", f"videos/{self.video_id}/thumbnail", params=at)
        return http.build_request("GET", f"videos/{self.video_id}/media", headers={"Range": "bytes=0-262143"})


@dataclass
class Tally:
    milliseconds: list[float] = field(default_factory=list)
    refused: int = 0
    errors: Counter[str] = field(default_factory=Counter)

    def summary(self) -> dict[str, Any]:
        counts = {"answered": len(self.milliseconds), "429": self.refused, "errors": dict(self.errors)}
        if len(self.milliseconds) < 2:
            return counts
        cuts = statistics.quantiles(self.milliseconds, n=20, method="inclusive")
        return {**counts, "median_ms": round(cuts[9]), "p95_ms": round(cuts[18])}


async def client(
    http: httpx2.AsyncClient, subject: Subject, seed: int, pause: float, until: float, tallies: dict[str, Tally]
) -> None:
    chance = random.Random(seed)
    while True:
        await asyncio.sleep(chance.uniform(0, 2 * pause))
        if time.monotonic() > until:
            return
        (kind,) = chance.choices(list(SHARES), list(SHARES.values()))
        began = time.monotonic()
        try:
            response = await http.send(subject.request(http, kind, chance))
        except httpx2.HTTPError as error:
            tallies[kind].errors[type(error).__name__] += 1
            continue
        if response.is_success:
            tallies[kind].milliseconds.append(1000 * (time.monotonic() - began))
        elif response.status_code == 429:
            tallies[kind].refused += 1
            await asyncio.sleep(float(response.headers["retry-after"]))
        else:
            tallies[kind].errors[str(response.status_code)] += 1


async def load(link: str, new: Path, clients: int, seconds: float, pause: float) -> dict[str, Any]:
    address, _, token = link.partition("#token=")
    headers = {"Authorization": f"Bearer {token}"}
    async with httpx2.AsyncClient(base_url=f"{address}api/", headers=headers, timeout=120, trust_env=False) as http:
        video = (await http.get("videos")).json()[0]
        spoken = (await http.get(f"videos/{video['id']}/transcript")).json()["utterances"]
        subject = Subject(video["id"], video["duration"], " ".join(said["text"] for said in spoken).split())
        for kind in SHARES:  # The models load now.
            (await http.send(subject.request(http, kind, random.Random(-1)))).raise_for_status()

        job = (
            (await http.post("uploads", params={"name": new.name}, content=new.read_bytes())).raise_for_status().json()
        )
        tallies: dict[str, Tally] = defaultdict(Tally)
        until = time.monotonic() + seconds
        await asyncio.gather(*(client(http, subject, seed, pause, until, tallies) for seed in range(clients)))
        job = (await http.get(f"jobs/{job['id']}")).json()
    indexing = {"state": job["state"], "progress": round(job["progress"], 3)}
    return {**{kind: tallies[kind].summary() for kind in SHARES}, "indexing": indexing}


@click.command(help=__doc__)
@click.argument("searched", type=FILE)
@click.argument("new", type=FILE)
@click.option("--clients", default=20, show_default=True)
@click.option("--seconds", default=60.0, show_default=True)
@click.option("--pause", default=0.0, show_default=True, help="Mean seconds between a client's requests.")
@click.option("--keep", type=click.Path(path_type=Path), help="Keep the index of SEARCHED here, for the next run.")
def main(searched: Path, new: Path, clients: int, seconds: float, pause: float, keep: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        index, library = keep or Path(scratch, "index"), Path(scratch, "library")
        subprocess.run([*VIDCLUE, "index", searched], env=_using(index), stdout=sys.stderr, check=True)
        shutil.copytree(index, library)
        serve = [*VIDCLUE, "serve", "--port", "0"]
        with subprocess.Popen(serve, env=_using(library), stdout=subprocess.PIPE, text=True) as server:
            assert server.stdout
            try:
                figures = asyncio.run(load(server.stdout.readline().strip(), new, clients, seconds, pause))
            finally:
                server.terminate()
    print(json.dumps(figures, indent=2))
    if figures["indexing"]["state"] != "running":
        sys.exit("Indexing did not last the whole run. Give a longer NEW video that is not in the library.")
    if any(figures[kind]["errors"] for kind in SHARES) or figures["search"]["p95_ms"] > SEARCH_P95_MS:
        sys.exit("The server missed its target.")


def _using(library: Path) -> dict[str, str]:
    return {**os.environ, "VIDCLUE_LIBRARY": str(library), "VIDCLUE_TOKEN": ""}


if __name__ == "__main__":
    main()
