"""Writes docs/cli.md from the commands' own help: `python tests/cli_reference.py`."""

from pathlib import Path

import click

from vidclue.cli import cli

PAGE = Path(__file__).parents[1] / "docs" / "cli.md"
_INTRODUCTION = """\
# Command reference

Results go to standard output; progress, notes and errors go to standard error. The exit status is 0 on success, 1 after
an error, 2 for a wrong option and 130 after Ctrl-C. `VIDCLUE_LIBRARY` and `VIDCLUE_MODELS` name the folders to use.

`python tests/cli_reference.py` writes this page from `--help`.
"""


def reference():
    return "\n".join(
        [_INTRODUCTION, *_sections(click.Context(cli, info_name="vidclue", terminal_width=100, **cli.context_settings))]
    )


def _sections(context):
    command = context.command
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _sections(click.Context(command.get_command(context, name), context, name))


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
