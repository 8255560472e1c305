"""`vidclue mcp`."""

from pathlib import Path

import click

from vidclue.cli import options
from vidclue.cli.serve import folders_argument


@click.command(
    epilog="""\b
Example, in an MCP client's settings:
  {"mcpServers": {"vidclue": {"command": "vidclue", "args": ["mcp"]}}}"""
)
@folders_argument
def command(folders: tuple[Path, ...]) -> None:
    """Let an agent list, search and question the library, and read transcripts and frames, over MCP on stdio.

    With FOLDERs, it sees only the videos in them. It cannot add or forget videos.
    """
    from vidclue.server.agents import create_mcp
    from vidclue.server.collection import Collection

    create_mcp(Collection(options.open_library(), folders)).run("stdio")
