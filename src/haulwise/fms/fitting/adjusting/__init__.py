"""Runs a draft scenario, and adjusts the figures that no record gives until it matches its export."""
