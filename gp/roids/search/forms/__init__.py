"""Fitting whole forms with named constants: the standard ones, and the user's own."""
