"""The Gymnasium environment, and the ways to train a dispatcher."""
