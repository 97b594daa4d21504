"""The ways of deciding a trial, cheapest first."""
