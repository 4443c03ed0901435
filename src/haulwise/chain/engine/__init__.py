"""The rules of a day: what flows do, which ones are allowed, and how grades drift overnight."""
