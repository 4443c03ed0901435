"""Users' policy files and modules: loading them, knowing when they have changed, and sending them to a cluster."""
