"""A local platform that speaks the real protocol."""
