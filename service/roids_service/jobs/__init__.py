"""Runs: accepting them, and advancing them slice by slice in worker processes."""
