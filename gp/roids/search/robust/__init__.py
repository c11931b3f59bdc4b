"""The `robust` preset: it runs the other searches side by side, and chooses the model."""
