"""Measures how late telemetry arrives."""
