"""`vidclue doctor`."""

import platform
import shutil
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from importlib import import_module, metadata
from pathlib import Path

import click

from vidclue.catalog import Model
from vidclue.catalog.health import examine
from vidclue.catalog.model import profile_models
from vidclue.cli.model_tables import megabytes
from vidclue.cli.options import as_json, chosen_profile, open_library
from vidclue.cli.printing import counted, one_line, show, show_json
from vidclue.engines.devices import accelerators, backend_of, installed_backends
from vidclue.engines.hardware import usable_cores, usable_memory
from vidclue.engines.session import Sessions
from vidclue.errors import VidclueError
from vidclue.folders import models_folder
from vidclue.profile import Profile
from vidclue.profile.tuning import processor_name, tuning_path

_ENOUGH_MEMORY = 4e9
_ENOUGH_DISK = 1e9


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    detail: str
    fault: bool = False


@click.command("doctor")
@as_json
def command(as_json: bool) -> None:
    """Show the hardware, backends, models and library, and what to fix."""
    profile = chosen_profile()
    sections = {
        "Hardware": _hardware(),
        "Backends": _backends(profile),
        "Models": _models(profile),
        "Library": _library(),
    }
    faults = 0
    for title, findings in sections.items():
        if not as_json:
            show(title, bold=True)
        for finding in findings:
            faults += finding.fault
            if as_json:
                show_json({"section": title.lower(), **asdict(finding)})
            else:
                mark = click.style("FIX", fg="red") if finding.fault else click.style("ok ", fg="green")
                click.echo(f"  {mark} {finding.subject:<13}{one_line(finding.detail)}")
    if faults:
        raise VidclueError(f"{counted(faults, 'thing')} to fix, as shown above.")


def _hardware() -> Iterator[Finding]:
    system = f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
    yield Finding("system", f"{system}, vidclue {metadata.version('vidclue')}")
    yield Finding("processor", f"{processor_name()}, {counted(usable_cores(), 'core')} usable")
    memory = usable_memory()
    advice = "" if memory >= _ENOUGH_MEMORY else ": use `--profile tiny`"
    yield Finding("memory", f"{memory / 1e9:.1f} GB{advice}")


def _backends(profile: Profile) -> Iterator[Finding]:
    packages: dict[str, str] = {backend: backend for backend in installed_backends()}
    packages |= {"llama.cpp": "llama_cpp", "video": "av"}
    for backend, package in packages.items():
        try:
            version = import_module(package).__version__.partition("-")[0]
        except (ImportError, OSError, RuntimeError) as error:
            yield Finding(backend, f"{package} does not load ({error}). Install it again.", fault=True)
            continue
        try:
            yield Finding(backend, f"{package} {version} on {', '.join(_devices(backend, profile))}")
        except VidclueError as error:
            yield Finding(backend, str(error), fault=True)
    try:
        if profile.runtime.device not in ("auto", "cpu"):
            backend_of(profile.runtime.device)
    except VidclueError as error:
        yield Finding("device", str(error), fault=True)


def _devices(backend: str, profile: Profile) -> list[str]:
    if backend == "llama.cpp":
        from vidclue.engines.llama.runtime import gpu_layers

        return ["gpu" if gpu_layers(profile.language, profile.runtime.device) else "cpu"]
    if backend == "video":
        from vidclue.media.acceleration import accelerator

        return ["a hardware decoder" if accelerator(profile.picture.decoder) else "cpu"]
    return [*accelerators(backend), "cpu"]


def _models(profile: Profile) -> Iterator[Finding]:
    yield _space(models_folder())
    needed = profile_models(profile)
    for role, name in profile.models:
        if server := profile.language.server(role):
            yield Finding(role, f"{name} on {server} (not contacted)")
        elif role not in needed:
            present = Path(name).expanduser().is_file()
            yield Finding(role, name if present else f"{name}: there is no such file.", fault=not present)
    for role, name in needed.items():
        health = examine(name, role, thorough=True)
        if health.fault or not health.model:
            yield Finding(role, health.fault, fault=True)
            continue
        try:
            update = " (`vidclue models pull` has a newer export)" if health.state == "outdated" else ""
            yield Finding(role, f"{name}, {megabytes(health.model.card.size)}, {_place(health.model, profile)}{update}")
        except VidclueError as error:
            yield Finding(role, str(error), fault=True)
    yield Finding("tuning", "saved" if tuning_path().exists() else "none: `vidclue tune` may find faster settings")


def _place(model: Model, profile: Profile) -> str:
    if model.manifest.backends[0] not in ("openvino", "onnxruntime"):
        return model.manifest.backends[0]
    choice = Sessions(profile.runtime).choose(model)
    return f"{choice.backend} on {choice.device}"


def _library() -> Iterator[Finding]:
    try:
        library = open_library()
        yield _space(library.folder)
        problems = library.problems()
        yield from (Finding("database", problem, fault=True) for problem in problems)
        if not problems:
            yield Finding("database", f"sound, with {counted(len(library.videos()), 'video')}")
    except VidclueError as error:
        yield Finding("database", str(error), fault=True)


def _space(folder: Path) -> Finding:
    free = shutil.disk_usage(next(path for path in (folder, *folder.parents) if path.exists())).free
    short = free < _ENOUGH_DISK
    return Finding("folder", f"{folder}, {free / 1e9:,.1f} GB free" + (". Make room." if short else ""), short)
