"""The commands for auditing the judge."""

from trapline.cli.common import AddCommand


def add_commands(command: AddCommand) -> None:
    pass
