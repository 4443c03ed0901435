"""The mine plan: what it is, how far a result is from it, and how much of it can be met."""
