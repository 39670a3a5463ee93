"""The command's entry point: its subcommands, and how errors become messages and exit codes."""

import contextlib
import json
import logging
import os
import sys

import typer

from movewise.cli import datasets, evaluate, inspect, positions, ranking, review, studies, tables, train, ui
from movewise.cli.output import say
from movewise.cli.plugins import with_plugins
from movewise.core.children import JSON_ERRORS
from movewise.core.errors import MovewiseError, UserError
from movewise.core.files import describe_fault
from movewise.core.signals import exit_on_signal

app = typer.Typer(
    help="Train, measure and play strong game AIs on a laptop's CPU. Start with: movewise train doudizhu",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_POSITION_FLAGS = {"allow_extra_args": True, "ignore_unknown_options": True}  # each game names its own

app.command("list")(inspect.list_games)
app.command("train")(train.train)
app.command("eval")(evaluate.evaluate)
app.command("rank")(ranking.rank)
app.command("moves", context_settings=_POSITION_FLAGS)(positions.moves)
app.command("advise", context_settings=_POSITION_FLAGS)(positions.advise)
app.command("verify")(evaluate.verify)
app.command("replay")(inspect.replay)
app.command("review")(review.review)
app.command("dataset")(datasets.dataset)
app.command("ablate")(studies.ablate)
app.command("report")(studies.report)
app.command("ui")(ui.ui)
app.command("bot")(tables.bot)
app.command("serve")(tables.serve)
app.command("export")(inspect.export)
app.command("bench")(inspect.bench)
for _command in app.registered_commands:  # keep this after the last command
    _command.callback = _command.callback and with_plugins(_command.callback)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(OSError):  # work goes on even if nobody reads the notices
            say(record.getMessage(), stderr=True)


def main() -> None:
    """Run the command line."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # a name that the terminal cannot show must not end the command
            stream.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("movewise")
    logger.setLevel(logging.INFO)
    logger.handlers = [_Notices()]
    try:
        with exit_on_signal():
            app(prog_name=os.environ.get("MOVEWISE_COMMAND", "movewise"), windows_expand_args=False)
    except (MovewiseError, OSError) as error:
        say(f"Error: {describe_fault(error) if isinstance(error, OSError) else error}", stderr=True)
        if JSON_ERRORS in os.environ and isinstance(error, MovewiseError) and error.message:
            print(json.dumps(error.message.to_json()), file=sys.stderr)
        sys.exit(2 if isinstance(error, UserError) else 1)
    except MemoryError:
        say("Error: Out of memory. Close other programs, or choose smaller settings.", stderr=True)
        sys.exit(1)
