"""The search of the `robust` preset: sums of small trees, with tuned constants."""
