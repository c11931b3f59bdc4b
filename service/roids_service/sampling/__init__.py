"""Serving subsets, with and without a session."""
