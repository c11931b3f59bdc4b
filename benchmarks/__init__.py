"""Side-by-side measurements. `python -m benchmarks` writes the tables of docs/measurements."""
