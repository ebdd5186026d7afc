"""Writing to a terminal. All text goes through `inert`, and none is read as markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from trapline.report.text import inert

NOT_TESTED = "not tested"
"""A cell of a table that says this stands out."""
_WIDTH_IN_A_LOG = 120


class Page:
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False)
        if not self._console.is_terminal:
            self._console.width = max(self._console.width, _WIDTH_IN_A_LOG)

    def line(self, *parts: str | tuple[str, str], label: str = "", wrap: bool = True) -> None:
        text = Text.assemble(*(inert(part) if isinstance(part, str) else (inert(part[0]), part[1]) for part in parts))
        # In a log, or where it is to be copied, a line stays one line.
        wraps = wrap and self._console.is_terminal and text
        for index, row in enumerate(text.wrap(self._console, self._console.width - len(label)) if wraps else [text]):
            self._console.print(Text.assemble((" " * len(label) if index else label, "dim"), row), soft_wrap=True)

    def field(self, name: str, *parts: str | tuple[str, str], wrap: bool = True) -> None:
        self.line(*parts, label=f"  {name:9}", wrap=wrap)

    def heading(self, text: str) -> None:
        self.line()
        self.line((text, "bold"))

    def table(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        rows = list(rows)
        table = Table(box=None, pad_edge=False, header_style="bold")
        name_width = min(self._console.width // 2, max((len(row[0]) for row in rows), default=0))
        for index, name in enumerate(header):
            table.add_column(name, overflow="fold", width=None if index else max(name_width, len(name)))
        for row in rows:
            table.add_row(*(Text(inert(cell), "yellow" if cell == NOT_TESTED else "") for cell in row))
        self.line()
        self._console.print(table)
