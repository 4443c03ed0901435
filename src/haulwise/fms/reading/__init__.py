"""Reads a mine's exports into one clean table of loads."""
