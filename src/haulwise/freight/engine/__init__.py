"""The one engine, which advances to the next decision and returns."""
