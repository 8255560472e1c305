"""Profiles: a model for each role, and every setting. They are TOML files that extend one another."""

import difflib
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError
from pydantic_core import ErrorDetails

from vidclue.errors import ProfileError
from vidclue.folders import shipped_folder
from vidclue.profile.language import LanguageSettings
from vidclue.profile.method import MethodSettings
from vidclue.profile.models import ModelSettings
from vidclue.profile.picture import PictureSettings
from vidclue.profile.runtime import RuntimeSettings
from vidclue.profile.section import Section
from vidclue.profile.speech import SpeechSettings
from vidclue.profile.tuning import costs_key, load_tuning

Table = dict[str, Any]


class Profile(Section):
    models: ModelSettings
    runtime: RuntimeSettings = Field(default_factory=RuntimeSettings)
    speech: SpeechSettings = Field(default_factory=SpeechSettings)
    picture: PictureSettings = Field(default_factory=PictureSettings)
    language: LanguageSettings = Field(default_factory=LanguageSettings)
    method: MethodSettings = Field(default_factory=MethodSettings)


def shipped_profiles() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped_folder("configs").glob("*.toml"))}


def load_profile(name: str | Path = "default", overrides: Sequence[str] = ()) -> Profile:
    """Load a shipped profile or a TOML file, then apply overrides of the form `table.key=value`.

    The planner's costs that neither of them sets are those that `vidclue tune` measured, if it has.
    """
    path = _locate(str(name), Path())
    table = _read_extended(path, ())
    _validate(table, str(path))
    for override in overrides:
        table = _merge(table, _parse_override(override))
    profile = _validate(table, "--set")
    if costs := load_tuning().costs.get(costs_key(profile.models)):
        return Profile.model_validate(_merge({"method": {"costs": costs.model_dump()}}, table))
    return profile


def _locate(name: str, beside: Path) -> Path:
    shipped = shipped_profiles()
    path = shipped.get(name) or beside / Path(name).expanduser()
    if not path.is_file():
        raise ProfileError(f"There is no profile {name!r}. Name a TOML file, or one of: {', '.join(shipped)}.")
    return path


def _read_extended(path: Path, extenders: tuple[Path, ...]) -> Table:
    """The file's settings over those of the profile that it extends, which is `default` unless it names another."""
    if path.resolve() in extenders:
        raise ProfileError(f"{path}: this profile ends up extending itself. Change its `extends`.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ProfileError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, tomllib.TOMLDecodeError) as error:
        raise ProfileError(f"{path}: cannot read this profile: {error}") from None
    if path == shipped_profiles()["default"]:
        return table
    base = _locate(str(table.pop("extends", "default")), path.parent)
    return _merge(_read_extended(base, (*extenders, path.resolve())), table)


def _merge(base: Table, changes: Table) -> Table:
    merged = dict(base)
    for key, value in changes.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merge(base[key], value) if both_tables else value
    return merged


def _parse_override(override: str) -> Table:
    key, equals, text = override.partition("=")
    if not equals or "." not in key:
        raise ProfileError(f"--set {override!r}: write it as TABLE.KEY=VALUE, such as runtime.threads=4.")
    *tables, last = key.strip().split(".")
    table = {last: _parse_value(text.strip())}
    for name in reversed(tables):
        table = {name: table}
    return table


def _parse_value(text: str) -> object:
    """Lists, tables and quoted text are TOML. Anything else stays text, and takes its type from the setting."""
    if not text.startswith(("[", "{", '"', "'")):
        return text
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        raise ProfileError(f'--set: cannot read the value {text!r}. Write a list as ["one", "two"].') from None


def _validate(table: Table, origin: str) -> Profile:
    try:
        return Profile.model_validate(table)
    except ValidationError as error:
        raise ProfileError(f"{origin}: {'; '.join(map(_describe, error.errors()))}.") from None


def _describe(fault: ErrorDetails) -> str:
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] != "extra_forbidden":
        return f"{key}: {fault['msg'].removeprefix('Value error, ')}"
    known = list(Profile.model_fields)
    for table, field in Profile.model_fields.items():
        known += [f"{table}.{name}" for name in getattr(field.annotation, "model_fields", ())]
    nearest = difflib.get_close_matches(key, known, n=1)
    return f"unknown key {key!r}" + (f" (the nearest is {nearest[0]!r})" if nearest else "")
