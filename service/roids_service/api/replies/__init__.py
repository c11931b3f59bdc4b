"""Replies other than a model as JSON: errors, event streams and text."""
