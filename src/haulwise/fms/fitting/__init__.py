"""Fits a scenario to an export, or to a dashboard's averages."""
