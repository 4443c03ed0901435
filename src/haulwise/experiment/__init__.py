"""Runs policies on the same random draws over a grid of settings, and compares them."""
