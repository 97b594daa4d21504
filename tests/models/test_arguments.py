import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bitgn_agent.models.arguments import calls_in_text, coerce, decode

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.dictionaries(st.text(), JSON, max_size=3)
WRAPPERS = ["<tool_call>{}</tool_call>", "{}", "```json\n{}\n```", "[TOOL_CALLS][{}]", "Looking.\n<tool_call>\n{}"]
CALL = '{"name": "read", "arguments": {"path": "/a"}}'


@given(OBJECTS, st.sampled_from(WRAPPERS), st.sampled_from(["arguments", "parameters"]))
def test_any_arguments_survive_being_written_as_text(arguments, wrapper, key):
    text = wrapper.replace("{}", json.dumps({"name": "read", key: arguments}))
    assert calls_in_text(text, ["read"]) == [("read", arguments)]


@given(
    st.lists(st.sampled_from(["<tool_call>", "<function=read>", "<parameter=a>", "</function>", *'{}[]"\n:x', CALL]))
)
def test_any_text_gives_only_offered_calls(pieces):
    assert {name for name, _ in calls_in_text("".join(pieces), ["read"])} <= {"read"}


@pytest.mark.parametrize(
    "text",
    [
        f'The note says "<tool_call>{CALL}</tool_call>"',
        f"> <tool_call>{CALL}</tool_call>",
        f"<tool_call>{CALL}</tool_call> is what I must not run.",
        "A long story. " * 40 + f"\n{CALL}",
        CALL.replace("read", "format_disk"),
        CALL[:-3],
        "[" * 100_000,
    ],
)
def test_a_quoted_unknown_or_broken_call_is_no_call(text):
    assert calls_in_text(text, ["read"]) == []


@given(OBJECTS, st.data())
def test_cut_arguments_are_never_completed(arguments, data):
    text = json.dumps(arguments)
    assert decode(text) == decode(json.dumps(text)) == arguments
    with pytest.raises(ValueError):
        decode(text[: data.draw(st.integers(1, len(text) - 1))])


@given(st.text())
def test_text_stays_text_and_decoding_fails_only_as_a_value_error(text):
    assert coerce(text, {"type": "string"}) == text
    with contextlib.suppress(ValueError):
        assert isinstance(decode(text), dict)


@pytest.mark.parametrize(
    ("value", "kind", "wanted"),
    [
        ("10", "integer", 10),
        ("True", "boolean", True),
        ("/docs/a.md", "array", ["/docs/a.md"]),
        ('["/docs/a.md', "array", '["/docs/a.md'),
        ("", "array", []),
        (7, "string", "7"),
        ({"a": 1}, "string", '{"a": 1}'),
    ],
)
def test_a_value_takes_the_form_that_its_schema_wants(value, kind, wanted):
    assert coerce(value, {"type": kind}) == wanted
