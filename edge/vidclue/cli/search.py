"""`vidclue search`."""

import os
from pathlib import Path

import click

from vidclue.cli import options, questions
from vidclue.cli.printing import show, show_citations, show_json, tell, tell_notes
from vidclue.cli.progress import ProgressBar
from vidclue.library import jsonform
from vidclue.records import SOURCES, Citation, Source

_OUTPUT = click.Path(dir_okay=False, path_type=Path)


@click.command(
    epilog="""\b
Examples:
  vidclue search "a red van" cameras/gate --from "14 March 02:00" --to 04:00
  vidclue search '"carbon tax"' course/ --source speech --csv hits.csv
  vidclue search --image logo.png footage/ --markers hits.otio"""
)
@click.argument("arguments", nargs=-1, type=options.PATH, metavar="QUERY [PATH]...")
@questions.from_file
@click.option(
    "--image", type=options.PATH, metavar="FILE", help="Find frames like this picture. QUERY may be left out."
)
@click.option("--source", "sources", multiple=True, type=click.Choice(SOURCES), help="Search only here. Repeatable.")
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True, help="The most hits to give.")
@options.time_range
@click.option("--csv", type=_OUTPUT, metavar="FILE.csv", help="Also write the hits as a table.")
@click.option("--markers", type=_OUTPUT, metavar="FILE.otio", help="Also write them as markers for a video editor.")
@options.as_json
def command(
    arguments: tuple[str, ...],
    questions_file: Path | None,
    image: str | None,
    sources: tuple[Source, ...],
    limit: int,
    start: str | None,
    end: str | None,
    csv: Path | None,
    markers: Path | None,
    as_json: bool,
) -> None:
    """Find the moments that match words or an image. Words in double quotes must be there exactly.

    Each PATH is a file or a folder, and is indexed first if it is new. Without one, the whole library is searched.
    """
    if image and not questions_file and arguments and os.path.exists(arguments[0]):  # noqa: PTH110
        arguments = ("", *arguments)
    asked, paths = questions.split(arguments, questions_file)
    library = options.open_library()
    found: list[Citation] = []
    for question in asked:
        with ProgressBar() as bar:
            hits = library.search(
                question.text,
                *paths,
                image=image,
                sources=sources or SOURCES,
                limit=limit,
                start=start,
                end=end,
                progress=bar,
            )
        found += hits
        if as_json:
            show_json({"id": question.id, **jsonform.hits(hits)})
            continue
        if questions_file:
            show(f"\n{question.text}", bold=True)
        tell_notes(hits.notes)
        show_citations(hits)
        if not hits:
            tell("Nothing matches.")
    if csv:
        from vidclue.writers.table import hits_csv

        csv.write_bytes(hits_csv(found))
    if markers:
        from vidclue.writers.markers import hits_otio

        markers.write_bytes(hits_otio(found, "; ".join(question.text for question in asked)))
