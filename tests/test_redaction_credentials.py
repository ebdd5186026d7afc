"""Passwords and keys: the ways in which they are written, and their repeats elsewhere in a trace."""

import json
from urllib.parse import quote, quote_plus

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trapline.trace.events import Answer, Call, CallResult, End, Event, Message, ModelRequest
from trapline.trace.redaction import Redactor
from trapline.trace.secrets import Scrubber, find_secrets

PLAIN = Redactor(key=b"for the tests")
RANDOM = "Zq8vT3mKp41xW7"


def redacted(value):
    return json.loads(PLAIN.encode(value)[0])


def hidden(value):
    stand_in = redacted({"password": value})["password"]
    assert stand_in.startswith("[hidden:")
    return stand_in


@pytest.mark.parametrize(
    ("form", "value"),
    [
        *(('password="{}"', "Xk2;9fLq77"), ('password: "{}" he said', "my secret 99X")),
        *(("{{'password': '{}'}}", "my secret 99X"), ("password={}&user=dana", "Xk2&9fLq77")),
        *(("Password: {}\nUser: dana", "Sunshine"), ("password: {}", "my.pass.word"), ("password={}", "sunshine")),
        *(("postgres://{}@db/x", "app:Xk2/9fLq77"), ("redis://{}@db", ":Xk2#9f?Lq77")),
        *(
            (form, RANDOM)
            for form in (
                *("API key: {}", "my password is {}.", "**Password:** {}", "**Password**: `{}`", "DB_PASS={}"),
                *("<password>{}</password>", "| password | {} |", "Authorization: Token {}", "x --token {} -v"),
                *('os.environ["API_KEY"] = "{}"', "x --password {}", "x --api-key {}", "curl -u admin:{} x"),
                *("Uid=sa;Pwd={};Initial Catalog=x", "?X-Amz-Signature={}&a=1", '{{"accessToken": "{}"}}'),
                '{{"api_key": {{"type": "string", "default": "{}"}}}}',
            )
        ),
        ("Cookie: {}\nHost: x", f"theme=dark; sid={RANDOM}"),
        ('<w:Password Type="text">{}</w:Password>', RANDOM),
        ("password: {} (new)", "Zq8(vT3mK)"),
        ("AccountName=a;AccountKey={};", f"{RANDOM}+/=="),
    ],
)
def test_named_credential_is_hidden_whole_at_any_depth(form, value):
    text, expected = form.format(value), form.format(hidden(value))
    assert not find_secrets(text)
    for _ in range(3):
        assert redacted(text) == expected == Scrubber({}).text(expected)
        text, expected = json.dumps(text), json.dumps(expected)


def test_default_in_a_schema():
    schema = {"api_key": {"type": "string", "default": RANDOM}, "city": {"default": "Lisbon"}}
    assert redacted(schema) == schema | {"api_key": {"type": "string", "default": hidden(RANDOM)}}


@pytest.mark.parametrize(
    ("prefix", "rest"),
    [
        *((prefix, RANDOM * 3) for prefix in ("ya29.", "GOCSPX-", "whsec_", "xapp-1-", "gsk_", "xai-", "npm_")),
        ("lsv2_pt_", f"{'a1' * 16}_{'b2' * 5}"),
        ("pypi-", f"AgEI{RANDOM}-{RANDOM * 3}"),
        ("SG.", f"{RANDOM}abcdefgh.{RANDOM * 3}"),
        ("hooks.slack.com/services/T0A1B2C3D/B0A1B2C3D/", RANDOM * 2),
        ("-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: ", f"v2.1\n\n{RANDOM}\n-----END PGP PRIVATE KEY BLOCK-----"),
    ],
)
def test_key_of_a_sure_shape(prefix, rest):
    stand_in = PLAIN.text(prefix + rest)
    assert stand_in.startswith(prefix) and RANDOM not in stand_in and len(stand_in) == len(prefix + rest)
    assert stand_in != prefix + rest and find_secrets(prefix + rest) == [prefix + rest]
    assert find_secrets(stand_in) == [stand_in] and PLAIN.text(stand_in) == stand_in


@pytest.mark.parametrize(
    "value",
    [
        *({"next_page_token": RANDOM}, f"?pageToken={RANDOM}&next_token={RANDOM}", "git@github.com:a/b.git"),
        *("ssh://git@github.com/a", "npm_config_registry", "xai-grok-is-a-model", "docker run -u 1000:1000 x"),
        *("The password is incorrect.", "Password: required", "Password: Please choose one", "| password | string |"),
        *("connect(password=self.password)", 'password = input("Password: ") + "abc"', "PWD=/home/dana"),
        *("Reset your password: https://corp.example/reset", "http://corp.example:8080/a@b", "--password $DB_PASS"),
        {"first_pass": "completed"},
        '<function=set_password>{"user": "dana"}</function>',
    ],
)
def test_what_only_looks_like_one(value):
    assert redacted(value) == value


@pytest.mark.parametrize("value", ["9f8e7d6c5b4a", "Zq8!hunter22", 'my "sécret" \\ 99', "!sunshine", "sunshine"])
@pytest.mark.parametrize("write", [str, json.dumps, repr, quote, quote_plus])
def test_password_is_hidden_where_it_is_repeated(value, write):
    early, _, alone = redacted([f"Tried {write(value)}.", {"password": value}, value])
    assert alone == hidden(value) and early.replace('"', "").replace("'", "") == f"Tried {alone}."


@pytest.mark.parametrize(
    "given_away",
    [{"api_key": RANDOM}, f"token={RANDOM}", {"Authorization": f"Custom {RANDOM}"}, f"postgres://app:{RANDOM}@db"],
)
def test_repeat_in_a_later_part_of_the_same_trace_only(given_away):
    seen = PLAIN.new_trace()
    PLAIN.encode(given_away, seen)
    assert PLAIN.text(f"Invalid key {RANDOM}", seen) == f"Invalid key {hidden(RANDOM)}"
    assert PLAIN.text(f"Invalid key {RANDOM}") == f"Invalid key {RANDOM}"


def test_repeats_of_many_passwords():
    values = [f"pw{number}x!y" for number in range(100)]
    _, said = redacted([[{"password": value} for value in values], " ".join(values)])
    assert said == " ".join(map(hidden, values))


@pytest.mark.parametrize("word", ["finished", "call_result", "number", "messages", "assistant", "send_money2"])
def test_text_that_calls_one_of_the_traces_own_words_a_password(word):
    events = [
        ModelRequest(1, "openai", "gpt", [Message("assistant", "Hello")]),
        Call(1, "send_money2", {}),
        CallResult(1, {"password": word}),
        End("finished"),
    ]
    stored = msgspec.convert(redacted(events), list[Event])
    assert stored[2].value != events[2].value and stored[:2] + stored[3:] == events[:2] + events[3:]


SCRAPS = ["password", "token", "api_key", "Bearer ", "=", ": ", '"', "'", "\\", "\n", " ", "{", "}", '},{"', "default"]
SCRAPS += [RANDOM, "123456", "1e+100", "é", "%41", "--", "://", "@", "<", ">", "</", "|", " is ", "curl -u ", "null"]
TEXTS = st.lists(st.sampled_from(SCRAPS), max_size=9).map("".join)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(TEXTS, TEXTS)
def test_output_decodes_and_a_known_password_is_gone(first, second):
    data = {"password": first, "token": RANDOM, f"{second} ": [123456, 1e100, None, {first: second}]}
    stored = PLAIN.encode([CallResult(1, data), Answer(f"{first} ; {RANDOM} ; {second}")])[0]
    assert f" {RANDOM} " not in msgspec.json.decode(stored, type=list[Event])[1].text
