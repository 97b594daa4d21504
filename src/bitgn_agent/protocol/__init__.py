"""Workspaces, and the platform on the wire."""
