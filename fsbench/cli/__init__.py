"""The `fsbench` command. Verbs import the heavy libraries only when they run."""

import atexit
import errno
import gc
import importlib
import io
import logging
import sys
from typing import Any

import click

from fsbench.errors import FsbenchError, InputError

VERBS = (
    "select",
    "apply",
    "check",
    "rank",
    "run",
    "report",
    "suite",
    "verify",
    "datasets",
    "methods",
    "init",
)
_INTERRUPTED = 130  # the exit status that shells give a command stopped by Ctrl-C


class _Verbs(click.Group):
    """Finds each verb as `command` in the module of its name, and turns errors into messages."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(VERBS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return importlib.import_module(f"fsbench.cli.{name}").command if name in VERBS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except KeyboardInterrupt:
            click.echo("\nInterrupted.", err=True)
            ctx.exit(_INTERRUPTED)
        except (FsbenchError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if _is_bad_input(error) else 1)


def _is_bad_input(error: Exception) -> bool:
    """An OSError that fsbench did not raise itself comes from a full disk or from a user's path."""
    if isinstance(error, FsbenchError):
        return isinstance(error, InputError)
    return getattr(error, "errno", None) not in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = {logging.WARNING: "Warning: ", logging.ERROR: "Error: "}.get(record.levelno, "")
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fsbench", prog_name="fsbench")
def main() -> None:
    """Benchmark feature selection, or find which columns of a table to keep."""
    # Searching the libraries' objects for garbage, as they load and at exit, is a fifth of a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows holds few characters
    logger = logging.getLogger("fsbench")
    logger.handlers = [_ToStandardError()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
