"""Rewriting a formula in a shorter form, and the constants that have an exact one."""
