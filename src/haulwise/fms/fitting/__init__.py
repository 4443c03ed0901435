"""Fits a scenario to an export: `parts` are estimated, put in a `draft`, and then run for `adjusting`."""
