"""Runs: accepting them, steering them, and reading their results."""
