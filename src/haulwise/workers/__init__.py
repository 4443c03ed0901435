"""Where work is done: this machine's threads, or a Dask cluster."""
