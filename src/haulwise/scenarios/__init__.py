"""The built-in scenarios, and how any scenario's document is found, read and changed by settings."""
