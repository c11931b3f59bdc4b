"""How often a search finds a known law."""
