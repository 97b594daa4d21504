"""From an instruction to a Request."""
