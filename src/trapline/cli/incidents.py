"""The commands that turn an incident into a regression case."""

from trapline.cli.common import AddCommand


def add_commands(command: AddCommand) -> None:
    pass
