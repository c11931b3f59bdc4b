"""Races against their rivals, for docs/measurements/races.md."""
