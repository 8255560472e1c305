"""`vidclue models`."""

from pathlib import Path

import click

from vidclue.catalog import bundle, find_model, installed_names, known_manifests
from vidclue.catalog.health import Health, examine
from vidclue.catalog.model import is_installed, profile_models
from vidclue.catalog.staging import remove_model
from vidclue.cli.model_tables import megabytes, need_export_tools, show_measurements, show_table
from vidclue.cli.options import as_json, chosen_profile
from vidclue.cli.printing import counted, show, show_json, tell
from vidclue.errors import ModelError
from vidclue.folders import models_folder

_names = click.argument("names", nargs=-1, metavar="[NAME]...")
_file = click.argument("file", type=click.Path(dir_okay=False, path_type=Path))


@click.group("models")
def command() -> None:
    """List, get, check and carry models."""


def _named_or_needed(names: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(names or profile_models(chosen_profile()).values()))


@command.command("list")
@click.option("--measured", is_flag=True, help="Show each installed model's speed and agreement with its original.")
@as_json
def list_models(measured: bool, as_json: bool) -> None:
    """Show the catalog's models and your own. A star marks those that the profile uses."""
    needed = _named_or_needed(())
    found = [examine(name) for name in sorted({*known_manifests(), *installed_names()})]
    if as_json:
        for health in found:
            card = health.model.card.model_dump(mode="json") if health.model else None
            show_json({"name": health.name, "state": health.state, "in_profile": health.name in needed, "card": card})
    elif measured:
        show_measurements(health.model for health in found if health.model)
    else:
        rows = sorted((_row(health, health.name in needed) for health in found), key=lambda row: row[1])
        show_table(("  Name", "Role", "State", "Size", "Download", "Licence"), rows)
        tell(f"Models are kept in {models_folder()}")


def _row(health: Health, needed: bool) -> tuple[str, ...]:
    manifest = health.manifest
    return (
        f"{'*' if needed else ' '} {health.name}",
        manifest.role if manifest else "",
        health.state,
        megabytes(health.model.card.size) if health.model else "",
        megabytes(manifest.download_mb * 1e6) if manifest and manifest.download_mb else "",
        manifest.licence if manifest else "",
    )


@command.command()
@_names
def pull(names: tuple[str, ...]) -> None:
    """Download and export models, or mend damaged ones. Without names, those of the profile.

    Run it again to resume. The original checkpoints are deleted afterwards.
    """
    catalog, wanted = known_manifests(), _named_or_needed(names)
    for name in wanted:
        # The user's own export cannot be pulled, so it has to be there and whole.
        if name not in catalog and (fault := examine(name, thorough=True).fault):
            raise ModelError(fault)
    missing = [catalog[name] for name in wanted if name in catalog and not is_installed(catalog[name])]
    if missing:
        size = megabytes(1e6 * sum(manifest.download_mb for manifest in missing))
        tell(f"Getting {counted(len(missing), 'model')}: up to {size} to download, one checkpoint at a time.")
        need_export_tools(["models", "pull", *(manifest.name for manifest in missing)])
        from vidclue_export.pipeline import export_models

        export_models(missing, tell)
        show_measurements(find_model(manifest.name) for manifest in missing)
    tell(f"{counted(len(wanted), 'model')} ready in {models_folder()}")


@command.command()
@_names
def verify(names: tuple[str, ...]) -> None:
    """Read models in full and compare them with their checksums. Without names, every installed one."""
    if not (chosen := names or installed_names()):
        raise ModelError(f"There are no models in {models_folder()}. Run `vidclue models pull`.")
    faults = 0
    for name in chosen:
        health = examine(name, thorough=True)
        show(f"{name}: {health.fault or 'whole'}")
        faults += bool(health.fault)
    if faults:
        raise ModelError(f"{counted(faults, 'model')} failed the check.")


@command.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def remove(names: tuple[str, ...]) -> None:
    """Delete models, and any unfinished download of them."""
    for name in names:
        remove_model(name)
        tell(f"Removed {name}.")


@command.command()
@_file
@_names
def pack(file: Path, names: tuple[str, ...]) -> None:
    """Write models, with checksums and licences, to one FILE. Without names, those of the profile."""
    models = [find_model(name) for name in _named_or_needed(names)]
    bundle.pack(models, file, tell)
    show(f"{file}: {counted(len(models), 'model')}, {megabytes(file.stat().st_size)}")


@command.command()
@_file
def install(file: Path) -> None:
    """Install the models in a FILE made by `pack`. This needs no network."""
    names = bundle.install(file, tell)
    show(f"Installed {', '.join(names)} in {models_folder()}")
