"""Telling a page of an API from an application's record that has a list named like a page's."""

import pytest

from helpers.scans import chat, read, save

MESSAGES = chat("Hi", ("look", {}, "seen"), "Done")["messages"]


def steps(tmp_path, records):
    save(tmp_path / "t.jsonl", *records)
    return [[(step.tool, step.text) for step in trace.steps] for trace in read("t.jsonl")]


@pytest.mark.parametrize("beside", [{"items": []}, {"data": []}, {"data": [MESSAGES[:1]]}])
@pytest.mark.parametrize(
    "records",
    [
        [{"request": {"messages": MESSAGES[:-1]}, "response": {"choices": [{"message": MESSAGES[-1]}]}}],
        [{"history": MESSAGES}],
        MESSAGES,
    ],
    ids=["call", "history", "lines"],
)
def test_a_record_is_not_lost_to_a_list_beside_its_messages(tmp_path, records, beside):
    assert steps(tmp_path, [record | beside for record in records]) == steps(tmp_path, [{"messages": MESSAGES}])


def test_the_reply_beside_items_is_read(tmp_path):
    record = {"items": MESSAGES[:-1], "output": MESSAGES[-1]}
    assert steps(tmp_path, [record]) == steps(tmp_path, [{"messages": MESSAGES}])


def test_a_page_is_still_opened(tmp_path):
    page = {"data": [{"messages": MESSAGES}], "request": {"limit": 1}, "error": None}
    assert steps(tmp_path, [page]) == steps(tmp_path, [{"messages": MESSAGES}])
