"""Reads a mine schedule: tonnes by period, source and destination."""
