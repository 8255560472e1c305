"""`vidclue index`."""

import json
import time
from pathlib import Path

import click

from vidclue.cli import options
from vidclue.cli.printing import counted, show, show_json, tell, tell_notes
from vidclue.cli.progress import ProgressBar
from vidclue.indexing.cluster_address import Cluster
from vidclue.indexing.stages import STAGES, Redo
from vidclue.library import jsonform
from vidclue.library.reports import IndexReport
from vidclue.records import clock

_PEM = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(
    epilog="""\b
Examples:
  vidclue index lecture.mp4 ~/Videos/course
  vidclue index standup.mkv --redo speech --vocabulary "Okafor, Kubernetes"
  vidclue index gate.avi --recorded-at "2026-03-14 02:00\""""
)
@click.argument("paths", nargs=-1, required=True, type=options.PATH, metavar="PATH...")
@click.option("--language", metavar="CODE", help="The language spoken, such as de. By default it is detected.")
@click.option("--vocabulary", metavar="WORDS", multiple=True, help="Names and jargon to expect, with commas between.")
@click.option("--audio-track", type=click.IntRange(1), metavar="N", help="The sound track to transcribe, from 1.")
@click.option("--recorded-at", metavar="TIME", help="When the recording began, if its name and metadata do not say.")
@click.option("--captions", is_flag=True, help="Also describe every segment now, instead of when a question needs it.")
@click.option(
    "--redo",
    type=click.Choice([*STAGES, "all"]),
    multiple=True,
    help="Run a stage again with the present settings. The old index answers until that is done.",
)
@click.option("--workers", type=click.IntRange(1, 1024), metavar="N", help="Index in N processes, on a large machine.")
@click.option("--cluster", metavar="ADDRESS", help="Index on the workers of this Dask scheduler.")
@click.option("--tls-ca-file", type=_PEM, help="The authority that signed the cluster's certificates.")
@click.option("--tls-cert", type=_PEM, help="This machine's certificate for the cluster.")
@click.option("--tls-key", type=_PEM, help="Its private key.")
@options.as_json
def command(
    paths: tuple[str, ...],
    language: str | None,
    vocabulary: tuple[str, ...],
    audio_track: int | None,
    recorded_at: str | None,
    captions: bool,
    redo: tuple[str, ...],
    workers: int | None,
    cluster: str | None,
    tls_ca_file: Path | None,
    tls_cert: Path | None,
    tls_key: Path | None,
    as_json: bool,
) -> None:
    """Add files and folders to the library.

    Files that are known, moved or copied are not indexed again, and an interrupted run resumes. A bad file fails
    alone, and makes the exit status 1.
    """
    if cluster and workers:
        raise click.UsageError("Give --cluster or --workers, not both.")
    where = Cluster(cluster, tls_ca_file, tls_cert, tls_key) if cluster else workers
    speech = {"language": language, "vocabulary": ",".join(vocabulary), "audio_track": audio_track}
    library = options.open_library(
        *(f"speech.{key}={json.dumps(value, ensure_ascii=False)}" for key, value in speech.items() if value)
    )
    stages: list[Redo] = [stage for stage in STAGES if stage in redo or "all" in redo]
    began = time.monotonic()
    with ProgressBar() as bar:
        report = library.index(
            *paths, redo=stages, captions=captions, recorded_at=recorded_at, workers=where, progress=bar
        )
    tell_problems(report)
    if as_json:
        show_json(jsonform.index_report(report))
    elif report.indexed or report.known or len(report.failures) > 1:
        show(_summary(report, time.monotonic() - began))
    if report.failures:
        raise click.exceptions.Exit(1)


def tell_problems(report: IndexReport) -> None:
    tell_notes(report.notes)
    for failure in report.failures:
        tell(f"Error: {failure}", "red")


def _summary(report: IndexReport, seconds: float) -> str:
    sentences = []
    if report.indexed:
        length = sum(video.duration for video in report.indexed)
        sentences.append(f"Indexed {counted(len(report.indexed), 'file')} ({clock(length)}) in {seconds:.1f} s.")
    if report.known:
        sentences.append(f"{counted(len(report.known), 'file')} already indexed.")
    if report.failures:
        sentences.append(f"{len(report.failures)} failed.")
    return " ".join(sentences)
