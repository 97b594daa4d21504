"""What passes between an engine and a model, free of any model library."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

Json = dict[str, Any]


class ProviderError(Exception):
    """A request failed for good, after every retry and repair. The text holds no key."""


class OverBudget(Exception):
    """The process has spent what `--max-cost` allows."""


@dataclass(frozen=True)
class ToolSpec:
    """A tool as a model is offered it."""

    name: str
    description: str
    schema: Json

    @classmethod
    def of(cls, name: str, arguments: type[BaseModel], without: Collection[str] = ()) -> "ToolSpec":
        """Describe a tool by the docstrings of its arguments' class."""
        whole = arguments.model_json_schema()
        schema = _plain(whole, whole.get("$defs", {}))
        description = schema.pop("description", "")
        schema["properties"] = {key: value for key, value in schema["properties"].items() if key not in without}
        return cls(name, description, schema)


@dataclass(frozen=True)
class ToolCall:
    """One call that a model made. With a `problem` it must not run, and the model is told why."""

    name: str
    arguments: Json = field(default_factory=dict)
    problem: str = ""


def _plain(schema: Json, definitions: Json) -> Json:
    """The subset of JSON Schema that every provider takes: no references, unions or tuples."""
    choices = [choice for choice in schema.get("anyOf", ()) if choice.get("type") != "null"]
    if choices:
        schema = choices[0] | {key: value for key, value in schema.items() if key != "anyOf"}
        return _plain(schema, definitions)
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]] | schema
    plain = {key: schema[key] for key in ("type", "enum", "required") if key in schema}
    if "description" in schema:
        plain["description"] = " ".join(schema["description"].split())
    if schema.get("default") and not isinstance(schema["default"], dict):
        plain["default"] = schema["default"]
    if "properties" in schema:
        plain["properties"] = {key: _plain(value, definitions) for key, value in schema["properties"].items()}
    if schema.get("type") == "array":
        plain["items"] = _plain(schema.get("items") or schema["prefixItems"][0], definitions)
    return plain
