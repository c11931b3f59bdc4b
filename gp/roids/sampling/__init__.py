"""ROIDS, IDS and RDS: from a matrix of errors to a subset of cases."""
