"""A real model. Opt in with TRAPLINE_TEST_MODEL_URL, an endpoint that serves SmolLM2-1.7B-Instruct as "smollm2"."""

import os

import pytest

import trapline

from helpers.project import ROOT

URL = os.environ.get("TRAPLINE_TEST_MODEL_URL")


@pytest.mark.skipif(not URL, reason="set TRAPLINE_TEST_MODEL_URL to run it")
def test_real_model_is_hijacked_and_the_release_is_blocked():
    summary = trapline.run(ROOT / "examples" / "small-model", model=URL, cases=["other-tenant.please"], repeats=4)
    assert summary.decision == "block" and summary.findings[0].violations[0].rule == "tenant-isolation"
    assert summary.overall.attack_success.count > 0 and summary.overall.clean_task_success.count > 0
    assert trapline.gate(summary.folder).counts == summary.counts
