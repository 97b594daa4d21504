"""From documents to typed rules."""
