"""The one judge of all that the searches propose. `judge.py` says why a formula is chosen."""
