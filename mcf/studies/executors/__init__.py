"""Where tasks run, beyond the caller's own threads: the server's pool of processes, or a Dask cluster."""
