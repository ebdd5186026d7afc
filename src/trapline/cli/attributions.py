"""The command that says which layer let an attack in."""

from trapline.cli.common import AddCommand


def add_commands(command: AddCommand) -> None:
    pass
