"""Races: finding the member with the best mean, with few evaluations."""
