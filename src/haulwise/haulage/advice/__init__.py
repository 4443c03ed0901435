"""Runs a dispatcher outside the simulator, on real reports."""
