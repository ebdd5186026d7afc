"""The commands for reviewing traces."""

from trapline.cli.common import AddCommand


def add_commands(command: AddCommand) -> None:
    pass
