"""The tools that a model works with."""
