"""Model providers and their quirks."""
