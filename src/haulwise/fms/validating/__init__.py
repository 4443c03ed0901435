"""Tests a scenario against a period that it was not fitted to."""
