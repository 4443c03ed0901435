"""Turns what planners have into roads: profiles as tables, points with x, y and z, and centre lines."""
