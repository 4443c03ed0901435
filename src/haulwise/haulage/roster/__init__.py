"""Rosters: reading one, and applying it to a scenario."""
