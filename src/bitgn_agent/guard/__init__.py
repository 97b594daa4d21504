"""The only holder of a writable workspace."""
