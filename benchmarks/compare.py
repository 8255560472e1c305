"""Run vidclue and its peers in turn on the same files, models and cores, and print the ratios.

    python benchmarks/compare.py DATA                  every row
    python benchmarks/compare.py DATA lecture reel     these rows
    python benchmarks/compare.py DATA --only none      the figures kept so far

vidclue is timed at every run, and a peer only if it has no figure yet. See README.md beside this file.
"""

import os
from pathlib import Path

import click
from comparison.bench import Bench
from comparison.figures import Results, measured
from comparison.report import rewrite, tables
from comparison.rows import PEER, ROWS


@click.command(help="\b\n" + __doc__.replace("\n\n", "\n\n\b\n"), epilog=f"Rows: {', '.join(ROWS)}.")
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROW]...")
@click.option(
    "--only",
    multiple=True,
    type=click.Choice([PEER, "cli", "python", "http", "none"]),
    help="Time only this, kept or not. Repeatable.",
)
@click.option(
    "--work",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=".cache/compare",
    show_default=True,
    help="For results.json, the indexes, and the peers' environment and models.",
)
@click.option("--cores", type=click.IntRange(1), default=2, show_default=True)
@click.option("--questions", type=click.IntRange(2), default=14, show_default=True, help="How many of each suite.")
@click.option("--write", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Renew this page's tables.")
def main(
    data: Path,
    names: tuple[str, ...],
    only: tuple[str, ...],
    work: Path,
    cores: int,
    questions: int,
    write: Path | None,
) -> None:
    # Children inherit this, and each sizes its thread pools by it.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    work.mkdir(parents=True, exist_ok=True)
    bench, results = Bench(data, work, questions), Results(work / "results.json")
    for name in names or ROWS:
        for side, measure in ROWS[name].sides.items():
            if side in only or not (only or (side == PEER and results.get(name, side))):
                figure = measured(measure, bench)
                results.keep(name, side, figure)
                click.echo(f"{name}, {side}: {figure.seconds:.3f} s, beside {figure.other_load} busy cores", err=True)
    made = tables(results)
    click.echo("\n\n".join(made.values()))
    if write:
        rewrite(write, made)


if __name__ == "__main__":
    main()
