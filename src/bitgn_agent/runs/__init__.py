"""The life of a run: start, work, submit, save, resume."""
