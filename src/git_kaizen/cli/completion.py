"""`completion`, and `complete`, which its scripts call at each press of Tab."""

from __future__ import annotations

from importlib.resources import files

import click
from click.shell_completion import ShellComplete

_SCRIPTS = {"bash": "git-kaizen.bash", "zsh": "git-kaizen.zsh", "fish": "git-kaizen.fish"}


@click.command()
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
def completion(shell: str) -> None:
    """Print a shell's completion script.

    bash: add `eval "$(git kaizen completion bash)"` to `~/.bashrc`.

    zsh: add `eval "$(git kaizen completion zsh)"` to `~/.zshrc`, after `compinit`.

    fish: add `git kaizen completion fish | source` to `~/.config/fish/config.fish`.
    """
    click.echo(files("git_kaizen.cli").joinpath("scripts", _SCRIPTS[shell]).read_text(), nl=False)


@click.command(hidden=True)
@click.argument("words", nargs=-1)
def complete(words: tuple[str, ...]) -> None:
    """List what the last word may become, with a tab before each description.

    With no answer, the shell offers file names.
    """
    root = click.get_current_context().find_root().command
    *before, last = words or ("",)
    for item in ShellComplete(root, {}, "git kaizen", "").get_completions(before, last):
        if item.type == "plain":
            click.echo(f"{item.value}\t{' '.join((item.help or '').split())}")
