"""Where tasks run: on the caller's cores, in the server's pool, or on a Dask cluster."""
