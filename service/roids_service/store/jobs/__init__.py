"""Runs and studies in the database, and the queue that they wait in."""
