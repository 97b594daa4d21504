"""The base of every value that crosses a layer or goes into a file."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """An immutable, validated value."""

    model_config = ConfigDict(frozen=True, defer_build=True, use_attribute_docstrings=True)
