"""Simulates a recorded shift from its roster, which both fitting and validating do."""
