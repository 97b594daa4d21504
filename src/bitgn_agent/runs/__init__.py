"""The life of a run: checks, a pool of trials, submission, scores, and resuming after a stop."""
