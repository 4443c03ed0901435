"""The mine as flat arrays: on paper, which dispatchers may read, and as it truly behaves, which they may not."""
