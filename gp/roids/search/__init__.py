"""Symbolic regression by genetic programming, on down-sampled cases."""
