"""Users' own policies: loading, checking and calling them, knowing when they change, and sending them to a cluster."""
