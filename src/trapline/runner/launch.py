"""Starts a worker. It forks before the imports, so that its keeper stays small and shares no page that is written."""

import gc
import sys

from trapline.runner.keeper import fork_worker


def launch() -> None:
    gc.disable()  # Until the agent is imported.
    inbox, outbox, lifeline, wind_up_seconds = map(int, sys.argv[1:])
    del sys.argv[1:]
    if sys.platform == "linux":
        fork_worker(inbox, lifeline, wind_up_seconds)
    from trapline.runner.worker import main

    main(inbox, outbox, lifeline)


if __name__ == "__main__":
    launch()
