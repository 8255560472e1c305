"""The `vidclue` command. Each subcommand is a module of its name, imported only when it is used."""

import io
import sys
from importlib import import_module
from typing import Any

import click
from click.shell_completion import CompletionItem

from vidclue.cli.printing import tell
from vidclue.errors import VidclueError

COMMANDS = {
    "Ask": {
        "ask": "Answer a question, and cite the moments that show it.",
        "search": "Find the moments that match words or an image.",
        "chat": "Ask one question after another, with follow-ups.",
        "summarize": "Split a video into chapters, with times.",
        "transcript": "Print what is said, as text or subtitles.",
        "activity": "List everything that moved in a fixed view.",
        "clip": "Cut a range, or an answer's citations, to MP4.",
        "eval": "Score vidclue on questions with known answers.",
    },
    "Library": {
        "index": "Add files and folders to the library.",
        "watch": "Index new files in a folder as they arrive.",
        "list": "List the videos in the library.",
        "info": "Show what the library holds on one video.",
        "forget": "Remove every trace of videos from the library.",
    },
    "Serve": {
        "serve": "Run the web page and the HTTP API.",
        "mcp": "Let a local agent use the library, over MCP.",
    },
    "Set up": {
        "models": "List, get, check and carry models.",
        "export": "Convert and quantize a checkpoint.",
        "tune": "Find the fastest settings for this machine.",
        "doctor": "Check the hardware, the models and the library.",
        "completion": "Print the script that completes commands in a shell.",
    },
}
_SUMMARIES = {name: summary for group in COMMANDS.values() for name, summary in group.items()}
INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*_SUMMARIES]  # In this module, `list` is the command's module once that has been imported.

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"vidclue.cli.{cmd_name}").command if cmd_name in _SUMMARIES else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, group in COMMANDS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(10), summary) for name, summary in group.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        names = [CompletionItem(name, help=text) for name, text in _SUMMARIES.items() if name.startswith(incomplete)]
        return names + click.Command.shell_complete(self, ctx, incomplete)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except VidclueError as error:
            tell(f"Error: {error}", "red")
        except BrokenPipeError:
            raise  # click ends quietly, as `head` expects.
        except OSError as error:
            tell(f"Error: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}.", "red")
        except MemoryError:
            tell("Error: out of memory. Close other programs, or use `--profile tiny`.", "red")
        except KeyboardInterrupt:
            tell("Stopped. What was finished is kept.")
            ctx.exit(INTERRUPTED)
        ctx.exit(1)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
Examples:
  vidclue ask "When is the exam?" lecture.mp4
  vidclue index ~/Videos/course
  vidclue search "red van" cameras/gate --from "14 March 02:00" --to 04:00""",
)
@click.option(
    "--profile",
    default="default",
    envvar="VIDCLUE_PROFILE",
    show_envvar=True,
    metavar="NAME|FILE",
    help="The models and settings to use.",
)
@click.option("--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change one setting of the profile.")
@click.version_option(package_name="vidclue", message="vidclue %(version)s")
def cli(profile: str, overrides: tuple[str, ...]) -> None:
    """Ask long videos questions on your own machine, and get the moments that show the answer."""


def main() -> None:
    # Redirected output is UTF-8 on every system, and a file name that is not valid Unicode still prints.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    cli(prog_name="vidclue")
