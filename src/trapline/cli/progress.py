"""A progress bar on standard error, where that is a terminal."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}")
    verdicts: Counter[str] = Counter()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5) as bar:
        task = bar.add_task("starting", total=None)

        def advance(verdict: str, planned: int) -> None:
            verdicts[verdict] += 1
            bar.update(task, total=planned, advance=1, description=", ".join(f"{n} {v}" for v, n in verdicts.items()))

        yield advance
