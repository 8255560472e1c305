"""`vidclue completion`."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

_SHELLS = {shell.name: shell for shell in (BashComplete, ZshComplete, FishComplete)}


@click.command(
    epilog="""\b
Examples:
  echo 'eval "$(vidclue completion bash)"' >> ~/.bashrc
  echo 'eval "$(vidclue completion zsh)"' >> ~/.zshrc
  vidclue completion fish > ~/.config/fish/completions/vidclue.fish"""
)
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands, options and paths in a shell."""
    click.echo(_SHELLS[shell](context.find_root().command, {}, "vidclue", "_VIDCLUE_COMPLETE").source())
