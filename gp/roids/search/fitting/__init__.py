"""Fitting and judging a single formula: its likelihood, constants, poles and outliers."""
