"""Trains dispatchers: by search, by a linear agent, or by deep reinforcement learning."""
