"""Turns the rows of a cycle file into loads, each with its machines, payload, times, shift and places."""
