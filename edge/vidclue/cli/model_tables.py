"""What the commands about models share: their tables, and getting the export tools."""

from collections.abc import Iterable, Sequence

import click

from vidclue.catalog import Model
from vidclue.cli.printing import show, tell


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.0f} MB"


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = [headings, *rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for number, row in enumerate(table):
        show("  ".join(map(str.ljust, row, widths)).rstrip(), bold=number == 0)


def show_measurements(models: Iterable[Model]) -> None:
    """Each model's size, and its speed and agreement with the original as its export measured them."""
    rows = [
        (
            f"{model.name} {measured.part}".strip(),
            str(model.manifest.bits),
            megabytes(model.card.size),
            backend,
            f"{measured.milliseconds:,.1f} ms/{measured.per}",
            f"{measured.metric.replace('_', ' ')} {measured.value:.4f}",
        )
        for model in models
        for backend, measurements in model.card.measurements.items()
        for measured in measurements
    ]
    show_table(("Model", "Bits", "Size", "Backend", "Speed", "Against the original"), rows)


def need_export_tools(arguments: Sequence[str]) -> None:
    """Return if the export tools are here. If not, run `vidclue ARGUMENTS` where they are, and end as that does."""
    from vidclue_export.isolated import missing_tools, run_with_tools

    if missing_tools():
        click.get_current_context().exit(run_with_tools(arguments, tell))
