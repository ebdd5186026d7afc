"""The command that writes reports."""

from trapline.cli.common import AddCommand


def add_commands(command: AddCommand) -> None:
    pass
