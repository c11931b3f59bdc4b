"""Whole forms as candidates: the standard ones of the catalogue, and the user's own."""
