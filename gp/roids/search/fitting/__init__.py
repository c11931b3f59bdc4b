"""One noise model, one fitter, and the `Fit` that all errors and intervals are read from."""
