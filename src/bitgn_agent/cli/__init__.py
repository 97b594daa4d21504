"""The commands. Settings are built here, once."""
