"""Fits a scenario to a dashboard's averages, for a mine that has no export to give."""
