"""Small experiments: made-up curves, real tables with an accepted model, and NIST's problems."""
