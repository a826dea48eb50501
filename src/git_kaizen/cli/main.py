"""The entry point, and the one place where errors become exit codes."""

from __future__ import annotations

import gc
import importlib
import os
import signal
import sys

import click

from git_kaizen.cli.output import print_error, survive_closed_output
from git_kaizen.errors import BadInput, KaizenError
from git_kaizen.git.process import end_all_processes
from git_kaizen.text import nearest

# By task, each command with the module that defines it. Only one module is ever imported.
_TASKS = {
    "Who does lasting work?": {
        "report": "report",
        "digest": "digest",
        "compare": "compare",
        "pulls": "pulls",
    },
    "Why?": {"reverts": "history", "fixes": "fixes", "explain": "history", "blame": "blame"},
    "What should change, and did it help?": {
        "metrics": "metrics",
        "memory": "memory",
        "experiment": "experiment",
        "replay": "replay",
    },
    "Record sessions": {
        "init": "setup",
        "run": "run",
        "sync": "sync",
        "doctor": "setup",
        "uninstall": "setup",
    },
    "Gate, witness and audit": {
        "check": "check",
        "event": "witnesses",
        "review": "witnesses",
        "audit": "audit",
    },
    "Other commands": {
        "demo": "demo",
        "dump": "dump",
        "completion": "completion",
        "manual": "manual",
        "complete": "completion",
        "hook": "hook",
    },
}
COMMANDS = {name: module for task in _TASKS.values() for name, module in task.items()}
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            if ctx.resilient_parsing:
                return None
            raise BadInput(f"no command named {cmd_name!r}", nearest(cmd_name, list(COMMANDS)))
        module = importlib.import_module(f"git_kaizen.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for task, names in _TASKS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            rows = [
                (name.ljust(width), command.get_short_help_str(formatter.width - width - 4))
                for name, command in commands.items()
                if command and not command.hidden
            ]
            formatter.write(f"\n{task if task.endswith('?') else task + ':'}\n")
            with formatter.indentation():
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            # `--output` named a pipe whose reader has left. Click would exit 1, a failed check.
            return 0


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="git-kaizen", message="git kaizen %(version)s")
def kaizen() -> None:
    """Find out which coding agent, model or prompt does work that lasts."""


def main() -> None:
    # Commands are short and build many objects without cycles: never collect, even at exit.
    gc.disable()
    survive_closed_output()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _clean_up_and_die)
    status = _exit_code()
    gc.freeze()
    sys.exit(status)


def _clean_up_and_die(number: int, _frame: object) -> None:
    from git_kaizen.temporary import remove_folders_in_use

    remove_folders_in_use()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _exit_code() -> int:
    try:
        status = kaizen.main(prog_name="git kaizen", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return BadInput.exit_code
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        command = context.command_path if context else "git kaizen"
        print_error(" ".join(error.format_message().split()), f"`{command} -h` shows the usage")
        return BadInput.exit_code
    except KaizenError as error:
        print_error(str(error), error.hint)
        return error.exit_code
    except (click.Abort, KeyboardInterrupt):
        end_all_processes()
        return _INTERRUPTED
    except OSError as error:
        print_error(str(error), "check the path, its permissions and the free disk space")
        return KaizenError.exit_code
    except MemoryError:
        print_error("out of memory", "split the input, or allow the process more")
        return KaizenError.exit_code
    except Exception as error:
        if os.environ.get("KAIZEN_DEBUG"):
            raise
        print_error(
            f"internal failure: {error!r}", "repeat with KAIZEN_DEBUG=1 and report the traceback"
        )
        return KaizenError.exit_code
    return status if isinstance(status, int) else 0
