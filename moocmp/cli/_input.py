"""The options that say what to read, shared by the commands."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from moocmp.study import Study

Command = TypeVar("Command", bound=Callable[..., Any])


def input_options(command: Command) -> Command:
    """Add PATH... and the reading options. Collect them as ``**reading`` and pass them on to :func:`read_study`."""
    for option in reversed(
        [
            click.argument("paths", metavar="PATH...", nargs=-1, required=True),
            click.option("--pattern", help="How paths name runs, as in '{problem}/{algorithm}/run{run}.csv'."),
            click.option("--objectives", metavar="NAMES", help="The objective columns, separated by commas."),
            click.option("--maximize", metavar="NAMES", help="The maximized objectives, or 'all'."),
            click.option("--source", type=click.Choice(["front", "population", "archive"]), default="front"),
        ]
    ):
        command = option(command)
    return command


def read_study(paths: tuple[str, ...], **reading: Any) -> "Study":
    """Read what the options name. Prints nothing."""
    import moocmp

    return moocmp.read(*paths)  # type: ignore[attr-defined]
