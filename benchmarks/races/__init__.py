"""Races against their rivals."""
