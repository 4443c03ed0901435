"""Linear programmes over a mine's flows: the best that it could do, and what limits it."""
