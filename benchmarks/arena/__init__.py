"""Samplers at equal cost, in small evolutionary systems that differ in kind."""
