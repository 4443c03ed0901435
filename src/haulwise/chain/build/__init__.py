"""From a scenario's keys to the arrays of `model`."""
