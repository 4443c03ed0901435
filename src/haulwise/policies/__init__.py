"""Policies in every world: users' own code, trained weights, and training."""
