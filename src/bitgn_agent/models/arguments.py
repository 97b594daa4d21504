"""Tool calls as models really write them: lenient about form, strict about meaning."""

import json
import re
from collections.abc import Collection
from typing import Any

from bitgn_agent.models.tools import Json

MAX_PREAMBLE = 400
"""Characters of prose that may come before a call written as text."""

_START = re.compile(
    r"<tool_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>|^(?:```\w{0,12}\s{0,4})?[\[{]", re.MULTILINE
)
_PACKING = re.compile(r"(?:</?tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>|```\w{0,12}|[\s;])*+")
_FUNCTION = re.compile(r"<function=([\w.-]{1,80})>")
_PARAMETER = re.compile(r"\s*+<parameter=(\w{1,80})>")
_TYPES: dict[str, Any] = {"array": list, "object": dict, "integer": int, "number": (int, float), "boolean": bool}


def decode(arguments: object) -> Json:
    """A call's arguments as an object. Raises ValueError rather than guess the end of a broken one."""
    for _ in range(3):
        if not isinstance(arguments, str):
            break
        arguments = _loads(arguments) if arguments.strip() else None
    if arguments is not None and not isinstance(arguments, dict):
        raise ValueError("the arguments are not a JSON object")
    json.dumps(arguments, ensure_ascii=False).encode()  # half a surrogate pair could never be sent back
    return arguments or {}


def coerce(value: Any, schema: Json) -> Any:
    """Decode JSON inside JSON where the schema wants structure, and never where it wants text."""
    kind = schema.get("type")
    if isinstance(value, str) and kind in _TYPES:
        value = _structure(value, kind)
    if kind == "string" and value is not None and not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if kind == "array" and isinstance(value, list):
        return [coerce(item, schema.get("items", {})) for item in value]
    if kind == "object" and isinstance(value, dict):
        fields = schema.get("properties", {})
        return {key: coerce(item, fields.get(key, {})) for key, item in value.items() if item is not None}
    return value


def calls_in_text(text: str, offered: Collection[str]) -> list[tuple[str, object]]:
    """The calls in a message that is little else, each naming an offered tool. Otherwise none."""
    start = _START.search(text, 0, MAX_PREAMBLE + 20)
    if not start or text[: start.start()].rstrip(" ").endswith(('"', "'", "`", ">")):
        return []
    calls: list[tuple[str, object]] = []
    at = _unpack(text, start.start())
    try:
        while at < len(text):
            found, at = _tagged_call(text, at) if text.startswith("<function=", at) else _json_calls(text, at)
            calls += found
            at = _unpack(text, at)
    except (ValueError, RecursionError):
        return []
    return calls if all(name in offered for name, _ in calls) else []


def _loads(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise ValueError("the arguments are nested too deeply") from None


def _structure(text: str, kind: str) -> Any:
    if not text.strip():
        return None if kind != "array" else []
    try:
        value = _loads(text.lower() if kind == "boolean" else text)
    except ValueError:
        value = text
    if isinstance(value, _TYPES[kind]):
        return value
    return [text] if kind == "array" and not text.lstrip().startswith("[") else text


def _unpack(text: str, at: int) -> int:
    packing = _PACKING.match(text, at)
    return packing.end() if packing else at


def _json_calls(text: str, at: int) -> tuple[list[tuple[str, object]], int]:
    value, end = json.JSONDecoder(strict=False).raw_decode(text, at)
    calls = []
    for item in value if isinstance(value, list) else [value]:
        call = item.get("function", item) if isinstance(item, dict) else None
        if not isinstance(call, dict) or not isinstance(call.get("name"), str):
            raise ValueError("not a call")
        calls.append((call["name"], call.get("arguments", call.get("parameters"))))
    return calls, end


def _tagged_call(text: str, at: int) -> tuple[list[tuple[str, object]], int]:
    function = _FUNCTION.match(text, at)
    if not function:
        raise ValueError("not a call")
    at, arguments = function.end(), {}
    while parameter := _PARAMETER.match(text, at):
        end = text.index("</parameter>", parameter.end())
        arguments[parameter[1]] = text[parameter.end() : end].removeprefix("\n").removesuffix("\n")
        at = end + len("</parameter>")
    end = text.index("</function>", at)
    return [(function[1], arguments or text[at:end])], end + len("</function>")
