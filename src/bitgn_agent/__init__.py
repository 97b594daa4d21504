"""An agent for the BitGN ECOM benchmarks."""
