"""Cells, and how they are parsed as numbers, dates and labels."""
