"""The `roids` command."""
