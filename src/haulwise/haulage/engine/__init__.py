"""The one haulage engine: it advances to the next decision and returns."""
