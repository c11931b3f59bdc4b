"""Comparing methods over problems and repetitions: statistics, tables, figures and the report."""
