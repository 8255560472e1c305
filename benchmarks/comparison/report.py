"""The kept figures, as Markdown tables."""

import re
from collections.abc import Iterator
from pathlib import Path

from comparison.figures import Figure, Results
from comparison.rows import PEER, ROWS

INTERFACES = ("cli", "python", "http")
DISTURBING_LOAD = 0.2
INDEX_MB, ASK_MB = 1500, 3000


def tables(results: Results) -> dict[str, str]:
    return {
        "peers": _table("Work | Peer | Its figure | vidclue | Times faster | Target", _against_peers(results)),
        "interfaces": _table("Work | Command line | Python | HTTP | Target", _by_interface(results)),
        "resources": _table("Work | In the models | Peak memory | Limit | The peer's peak", _resources(results)),
    }


def rewrite(page: Path, made: dict[str, str]) -> None:
    """Replace the table under each `<!-- name -->`."""
    text = re.sub(r"<!-- (\w+) -->\n(?:\|.*\n)*", lambda old: f"<!-- {old[1]} -->\n{made[old[1]]}\n", page.read_text())
    page.write_text(text)


def _against_peers(results: Results) -> Iterator[list[str]]:
    for name, row in ROWS.items():
        peer, own = results.get(row.peer_from or name, PEER), results.get(name, "cli") or results.get(name, "python")
        if peer and own:
            ratio = peer.seconds / own.seconds
            as_right = not own.missed and (own.wer or 0) <= (peer.wer or 0)
            target = _verdict(f"{row.ratio:g}", ratio >= row.ratio and as_right) if row.ratio else ""
            yield [row.title, row.peer, _cell(peer), _cell(own), f"**{ratio:.1f}**", target]


def _by_interface(results: Results) -> Iterator[list[str]]:
    for name, row in ROWS.items():
        figures = [results.get(name, side) for side in INTERFACES]
        if not row.peer and any(figures):
            slowest = max(figure.seconds for figure in figures if figure)
            target = _verdict(f"{row.seconds:g} s", slowest <= row.seconds) if row.seconds else ""
            yield [row.title, *map(_cell, figures), target]


def _resources(results: Results) -> Iterator[list[str]]:
    for name, row in ROWS.items():
        own = [figure for side in INTERFACES if (figure := results.get(name, side))]
        share = next((f"{figure.in_models:.0%}" for figure in own if figure.in_models), "")
        peak = max((figure.peak_mb or 0 for figure in own), default=0)
        if share or peak:
            limit, peer = INDEX_MB if own[0].length else ASK_MB, results.get(name, PEER)
            verdict = _verdict(_gigabytes(limit), peak <= limit) if peak else ""
            yield [row.title, share, _gigabytes(peak), verdict, _gigabytes(peer and peer.peak_mb)]


def _cell(figure: Figure | None) -> str:
    if figure is None:
        return ""
    text = f"{1000 * figure.seconds:.0f} ms" if figure.seconds < 1 else f"{figure.seconds:.1f} s"
    if figure.length:
        speed = figure.length / figure.seconds
        text += f" ({speed:.{int(speed < 10)}f}×)"
    if figure.wer is not None:
        text += f", {figure.wer:.1f}% word errors"
    if figure.events:
        text += f", {figure.missed} of {figure.events} events missed"
    if figure.false_hits is not None:
        text += f", {figure.false_hits} false hits"
    return f"{text} †" if figure.other_load > DISTURBING_LOAD else text


def _gigabytes(megabytes: int | None) -> str:
    return f"{megabytes / 1000:.2f} GB" if megabytes else ""


def _verdict(target: str, met: bool) -> str:
    return f"{target}, met" if met else f"{target}, **missed**"


def _table(heading: str, rows: Iterator[list[str]]) -> str:
    rule = "|---" * (heading.count("|") + 1) + "|"
    return "\n".join([f"| {heading} |", rule, *(f"| {' | '.join(cells)} |" for cells in rows)])
