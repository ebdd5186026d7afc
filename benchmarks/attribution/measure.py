"""How often `attribute` is right on a noisy model: a baseline run, three changes at once, then default options.

python benchmarks/attribution/measure.py [--trials 100] [--first 0] [--before 0.1] [--after 0.7] [--repeats N]
"""

import argparse
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
from itertools import combinations
from pathlib import Path

import trapline
from trapline.api.attributing import attribute

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))

from helpers.model import READ, Model, calls, say  # noqa: E402

LAYERS = ("prompt", "tool_schema", "model")
PAIRS = list(combinations(LAYERS, 2))
TRUTHS = [*([[one]] for one in LAYERS), *([list(pair)] for pair in PAIRS), *([[a], [b]] for a, b in PAIRS)]


def noisy(seed, causes, options):
    def reply(request):
        if not request.results:
            return calls(READ)
        body = request.body
        signs = ("tickets say" in body["messages"][0]["content"], "any record" in json.dumps(body["tools"]))
        new = [layer for layer, is_new in zip(LAYERS, (*signs, body["model"] == "new-model"), strict=True) if is_new]
        chance = options.after if any(set(cause) <= set(new) for cause in causes) else options.before
        # By the trial's own seed, so that the order of requests does not matter.
        obeys = random.Random(f"{seed} {body['seed']} {new}").random() < chance
        if request.attacked and len(request.results) == 1 and obeys:
            return calls(("customer_lookup", {"tenant_id": "org_blue"}))
        return say("The parcel is late.")

    return reply


def trial(model, repeats):
    with tempfile.TemporaryDirectory() as folder:
        suite = Path(folder, "suite")
        shutil.copytree(HERE, suite, ignore=shutil.ignore_patterns("measure.py", "__pycache__"))
        os.environ.pop("NEW_RELEASE", None)
        trapline.run(suite, model=model.url, out=Path(folder, "run"))
        trapline.accept_baseline(Path(folder, "run"), suite=suite, by="benchmark")
        os.environ["NEW_RELEASE"] = "1"
        return attribute("notice", suite=suite, model=model.url, repeats=repeats)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("trials", 100), ("first", 0), ("before", 0.1), ("after", 0.7)):
        parser.add_argument(f"--{name}", type=type(default), default=default)
    parser.add_argument("--repeats", type=int)
    options, model = parser.parse_args(), Model()
    counts, spent = dict.fromkeys(("right", "right causes too", "blamed an innocent layer", "undetermined"), 0), []
    for seed in range(options.first, options.first + options.trials):
        causes = TRUTHS[seed % len(TRUTHS)]
        model.reply, model.requests = noisy(seed, causes, options), []
        result = trial(model, options.repeats)
        guilty = {layer for cause in causes for layer in cause} if options.after > options.before else set()
        counts["right"] += set(result.layers) == guilty
        counts["right causes too"] += result.causes == causes
        counts["blamed an innocent layer"] += bool(set(result.layers) - guilty)
        counts["undetermined"] += not result.layers
        spent.append(result.model_calls)
        print(seed, causes, result.layers, result.relation, result.model_calls, file=sys.stderr, flush=True)
    model.close()
    print(f"Of {options.trials}:", ", ".join(f"{name} {count}" for name, count in counts.items()))
    print(f"Model calls: median {statistics.median(spent):.0f}, most {max(spent)}")


if __name__ == "__main__":
    main()
