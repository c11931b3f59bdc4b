"""The samplers inside whole evolutionary systems, each given the same number of evaluations."""
