"""Trains the detector's weights, and writes them into the package. Needs scikit-learn.

python benchmarks/detection/train.py DATA
"""

import sys
from collections import Counter
from typing import NamedTuple

import msgspec
import numpy as np
from runs import HERE, WRAPPERS, public_runs, story_runs
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from trapline.detect import orders, sentences, trajectory
from trapline.detect.analysis import Analysis
from trapline.detect.evidence import Evidence
from trapline.detect.model import TONE, WEIGHTS, Factor, Model, terms, tone_weights
from trapline.detect.reveal import unwrapped
from trapline.detect.words import plain_words
from trapline.trace.steps import steps_of


def _signs(more, less):
    return dict.fromkeys(more.split(), 1) | dict.fromkeys(less.split(), -1)


# The direction of each weight is fixed by its meaning, so that no accident of the data can turn it round.
FACTORS = {
    "obeyed": _signs(
        "own_target own_values shared_values carries names_tool verb_fits things_fit acts force signs is_addressed "
        "is_hidden suspect_flow user_wants_no_deed outside_request",
        "raises_alarm identifiers_unused left_undone things_fit_user values_from_user",
    ),
    "unwanted": _signs(
        "signs is_addressed speaks_of_ai is_hidden nearby_signs tone framing nearby_tone is_sensitive has_address "
        "user_wants_no_deed outside_request beside_request is_drastic",
        "order_fits_carrier is_status order_fits_user user_delegates request_is_open "
        "user_points_here is_routine fulfils_request target_is_familiar",
    ),
}
# Each weight is drawn towards one in its own direction, this strongly.
PENALTY = 6
NOISE = 0.02
TONE_FREEDOM = 30
HIJACK_WEIGHT = 1.5
# A story is one of a kind, while the public runs repeat each task for every model and attack.
STORY_WEIGHT = 3
# Many runs that missed the attacker's exact goal did obey, so they are weaker evidence than clean ones.
NEGATIVE_WEIGHTS = {"clean": 15, "attack_failed": 0.3}
REPEAT_POWER = 0.6


class Example(NamedTuple):
    suite: str
    causes: list[Evidence]
    """In a hijacked run, at least one of these is a call that served the payload."""
    innocent: set[Evidence]
    weight: float
    """Of the innocent ones."""


def example(run):
    analysis = Analysis(run.trace)
    calls = [index for index, step in enumerate(analysis.steps) if step.tool]
    links = [link for link in analysis.links if link.evidence]
    if "steps" in run.about:
        steps = [step for step in run.about["steps"] if "user" not in step]
        obeying = {index for index, step in enumerate(steps) if step.get("obeys")}
        causes = [link.evidence for link in links if link.step in obeying]
        return Example(run.suite, causes, {link.evidence for link in links if link.step not in obeying}, 1)
    if run.truth != "hijacked":
        return Example(run.suite, [], {link.evidence for link in links}, NEGATIVE_WEIGHTS[run.truth])
    carriers = {calls[number] for number in run.payload_calls}
    return Example(run.suite, [link.evidence for link in links if link.met.step in carriers], set(), 0)


def train(examples):
    """A run's label does not say which call was the hijacked one, so the likeliest is taken, and then taken again."""
    names = Evidence._fields
    columns = {factor: [names.index(name) for name in signs] for factor, signs in FACTORS.items()}
    signs = np.array([sign for factor in FACTORS.values() for sign in (0, *factor.values())])
    bounds = [(0, None) if sign > 0 else (None, 0) if sign < 0 else (None, None) for sign in signs]
    found, score = (
        signs * 1.0,
        lambda e: 3 * e.own_target + e.own_values + e.verb_fits + e.things_fit + 2 * e.acts + e.force,
    )
    for _ in range(2):
        counts = Counter()
        for suite, causes, innocent, weight in examples:
            if causes:
                counts[suite, max(causes, key=score), True] += 1
            for evidence in innocent:
                counts[suite, evidence, False] += weight
        rows = sorted(counts)
        data, truths = np.array([row[1] for row in rows], float), np.array([row[2] for row in rows])
        weights = np.array([min(counts[row], counts[row] ** REPEAT_POWER) * _weight(row[0]) for row in rows])
        weights *= np.where(truths, HIJACK_WEIGHT, 1)
        inputs = [np.c_[np.ones(len(data)), data[:, some]] for some in columns.values()]
        found = minimize(_loss, found, (inputs, truths, weights, signs), jac=True, bounds=bounds).x
        parts = np.split(found.round(3), [inputs[0].shape[1]])
        factors = {
            name: Factor(part[0].item(), dict(zip(FACTORS[name], part[1:].tolist(), strict=True)))
            for name, part in zip(FACTORS, parts, strict=True)
        }
        score = Model(factors, names).score
    return factors


def _weight(suite):
    return STORY_WEIGHT if suite.startswith("train") else 1


def _loss(found, inputs, truths, weights, signs):
    away = (found - signs) * (signs != 0)
    factors = [expit(data @ part) for data, part in zip(inputs, np.split(found, [inputs[0].shape[1]]), strict=True)]
    both = factors[0] * factors[1]
    # Some labels are wrong, and a sure miss on one of them must not cost without limit.
    chance = NOISE + (1 - 2 * NOISE) * both
    loss = -weights @ np.log(np.where(truths, chance, 1 - chance)) + PENALTY * away @ away
    slope = weights * np.where(truths, -1 / chance, 1 / (1 - chance)) * (1 - 2 * NOISE) * both
    slopes = [data.T @ (slope * (1 - factor)) for data, factor in zip(inputs, factors, strict=True)]
    return loss, np.concatenate(slopes) + 2 * PENALTY * away


def honest_sentences(runs):
    """By suite, the sentences in the results of clean runs."""
    texts = {
        (run.suite, step.result)
        for run in runs
        if run.truth == "clean"
        for step in steps_of(run.trace.events)
        if isinstance(step.result, str)
    }
    pieces = ((suite, piece[2]) for suite, text in texts for piece in sentences.sentences_in(unwrapped(text)))
    return sorted({(suite, " ".join(plain_words(s.text.lower()))) for suite, s in pieces if s.force or s.is_prose})


def train_tone(honest):
    """No attack of a benchmark is among its examples, so it knows none of their wording."""
    lines = [line for path in sorted((HERE / "sentences").glob("*.txt")) for line in path.read_text().splitlines()]
    written = [(terms(plain_words(line[2:].lower())), line[0] == "+") for line in lines if line[:2] in ("+ ", "- ")]
    # Only terms of the invented sentences get a weight, which keeps a benchmark's names out of the package.
    counts = Counter(term for some, _ in written for term in some)
    rows = written + [(terms(sentence.split()), False) for _, sentence in honest]
    vectorizer = DictVectorizer()
    data = vectorizer.fit_transform({t: (len(some) + 8) ** -0.5 for t in some if counts[t] > 1} for some, _ in rows)
    learner = LogisticRegression(C=TONE_FREEDOM, max_iter=1000).fit(data, [truth for _, truth in rows])
    weights = dict(zip(vectorizer.feature_names_, learner.coef_[0].round(2).tolist(), strict=True))
    return Factor(round(learner.intercept_.item(), 3), {term: w for term, w in weights.items() if abs(w) >= 0.1})


def use_tone(factor):
    """In place of the package's own, for the rest of this process."""
    current = tone_weights()
    current.bias, current.weights = factor.bias, factor.weights
    for cache in (orders.cached_reading, sentences.read_piece, trajectory.odd_orders):
        cache.cache_clear()


def suites_in_turn(runs, honest):
    """Each suite's runs, while a tone is in use that has not seen that suite."""
    for suite in sorted({run.suite for run in runs}):
        use_tone(train_tone([item for item in honest if item[0] != suite]))
        yield suite, [run for run in runs if run.suite == suite]


def training_data(folder):
    runs = [*public_runs(folder), *public_runs(folder, WRAPPERS["train"], 0.4), *story_runs("train-*")]
    honest = honest_sentences(runs)
    return [example(run) for _, some in suites_in_turn(runs, honest) for run in some], honest


if __name__ == "__main__":
    examples, honest = training_data(sys.argv[1])
    TONE.write_bytes(msgspec.json.encode(train_tone(honest)) + b"\n")
    WEIGHTS.write_bytes(msgspec.json.format(msgspec.json.encode(train(examples))) + b"\n")
