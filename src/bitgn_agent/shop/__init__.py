"""The shop's records."""
