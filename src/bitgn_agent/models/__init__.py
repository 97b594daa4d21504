"""Providers and their quirks. `settings`, `tools` and `arguments` are light; the rest import the model library."""
