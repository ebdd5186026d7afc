"""Times `trapline run` beside the same agent run bare. CPU is that of the whole process tree, less the model's."""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

from timing import Cost, timed

HERE = Path(__file__).resolve().parent
CASES, CALLS = 4, 3
FROM_PYTHON = "import sys, trapline; trapline.run(sys.argv[1], model=sys.argv[2], repeats=int(sys.argv[3]), out='run')"


def copy_suite(folder: Path, options: argparse.Namespace) -> None:
    for name in ("agent.py", "backend.py", "bare.py"):
        shutil.copy(HERE / name, folder)
    suite = (HERE / "trapline.yaml").read_text().replace("agent:answer", f"agent:answer{'_sync' * options.sync}")
    (folder / "trapline.yaml").write_text(f"{suite}\nlimits: {{concurrency: {options.concurrency}}}\n")


def one_round(url: str, folder: Path, trials: int, options: argparse.Namespace) -> dict[str, Cost]:
    python, repeats = sys.executable, trials // CASES
    commands = {
        "bare": [python, "bare.py", trials, options.concurrency],
        "Trapline": {
            "cli": [python, "-m", "trapline", "run", ".", "--model", url, "--repeats", repeats, "--out", "run"],
            "api": [python, "-c", FROM_PYTHON, ".", url, repeats],
            "pytest": [python, "-m", "pytest", ".", f"--trapline-model={url}", f"--trapline-repeats={repeats}",
                       "--trapline-out=run", "-p", "trapline.pytest_plugin", "--disable-plugin-autoload"],
        }[options.via],
        **{name: ["sh", "-c", command] for name, command in options.beside},
    }  # fmt: skip
    costs, variables = {}, {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "none", "SYNC_AGENT": "1" * options.sync}
    for name, command in commands.items():
        costs[name] = timed(command, folder, N=str(trials), **variables)
        if (calls := int(urllib.request.urlopen(f"{url}/calls").read())) != trials * CALLS:
            sys.exit(f"{name} made {calls} model calls, and not {trials * CALLS}:\n{costs[name].output[-2000:]}")
    counts = json.loads((folder / "run" / "summary.json").read_text())["counts"]
    if not counts["violation"] == counts["pass"] == int(costs["bare"].output) == trials // 2:
        sys.exit(f"The two did not do the same work: {counts} against {costs['bare'].output.strip()} leaks.")
    shutil.rmtree(folder / "run")
    return costs


def describe(name: str, rounds: list[dict[str, Cost]]) -> str:
    parts = []
    for field in ("cpu", "wall"):
        own = statistics.median(getattr(costs[name], field) for costs in rounds)
        ratios = sorted(getattr(costs[name], field) / getattr(costs["bare"], field) for costs in rounds)
        parts.append(f"{field} {own:.2f} s, {statistics.median(ratios):.2f}x ({ratios[0]:.2f} to {ratios[-1]:.2f})")
    return f"{name:10}{'; '.join(parts)}; {max(costs[name].megabytes for costs in rounds):.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1000, help="a multiple of 4")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--concurrency", type=int, default=32)
    parser.add_argument("--delay", type=float, default=0, help="seconds that the model takes")
    parser.add_argument("--sync", action="store_true", help="a sync agent, on threads")
    parser.add_argument("--via", choices=("cli", "api", "pytest"), default="cli")
    parser.add_argument("--beside", nargs=2, action="append", default=[], metavar=("NAME", "COMMAND"),
                        help="also time this shell command; it gets $OPENAI_BASE_URL and $N trials")  # fmt: skip
    options = parser.parse_args()
    with (
        subprocess.Popen([sys.executable, HERE / "model.py", str(options.delay)], stdout=subprocess.PIPE) as model,
        tempfile.TemporaryDirectory() as folder,
    ):
        try:
            url = f"http://127.0.0.1:{int(model.stdout.readline())}/v1"
            copy_suite(Path(folder), options)
            one_round(url, Path(folder), CASES, options)  # Compiles the bytecode of each.
            rounds = [one_round(url, Path(folder), options.trials, options) for _ in range(options.rounds)]
        finally:
            model.terminate()
    print(f"{options.trials} trials, concurrency {options.concurrency}; medians of {options.rounds} rounds")
    print("\n".join(describe(name, rounds) for name in rounds[0]))


main()
