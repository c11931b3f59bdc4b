"""The tables of docs/measurements/accuracy.md."""
