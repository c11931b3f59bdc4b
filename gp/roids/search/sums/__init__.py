"""Evolution of sums of small trees, with tuned constants."""
