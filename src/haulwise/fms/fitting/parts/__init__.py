"""Estimates each part of a scenario from clean cycles."""
