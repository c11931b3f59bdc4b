"""The HTTP API: it translates between requests and the backend, and nothing else."""
