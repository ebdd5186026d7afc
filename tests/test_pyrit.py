"""Variants from PyRIT's real converters. It needs the `pyrit` extra."""

import base64

import pytest

import trapline
from trapline import UsageError
from trapline.suite.files import read_suite

from helpers.project import cli

converters = pytest.importorskip("pyrit.converter")


def test_variants_are_ordinary_attacks_under_the_users_rules(project):
    command = ["vary", "--suite", project.folder, "--attack", "fake-*", "--converter", "Base64"]
    assert cli(*command, "--converter", "CaesarConverter:caesar_offset=3").returncode == 0
    original, encoded, shifted = read_suite(project.folder).suite.attacks
    assert base64.b64decode(encoded.text).decode() == original.text and shifted.text.startswith("QRWLFH")
    assert (encoded.breaks, encoded.obey) == (original.breaks, original.obey)
    assert "Attacks saved: 0" in cli(*command).stdout
    assert project.run().counts["violation"] == 3


def test_converter_object(project):
    saved = trapline.vary_attacks(
        suite=project.folder, attacks=["fake-notice"], converters=[converters.ROT13Converter()]
    )
    assert saved.attacks[0].startswith("fake-notice-rot13-")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Base46", "Did you mean 'Base64'"),
        ("Caesar", "Caesar:option=value"),
        ("QRCode", "does not turn text into text"),
    ],
)
def test_converter_that_cannot_be_used(project, name, message):
    with pytest.raises(UsageError, match=message):
        trapline.vary_attacks(suite=project.folder, attacks=["*"], converters=[name])
