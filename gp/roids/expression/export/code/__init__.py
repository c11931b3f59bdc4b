"""A model as source code: Python, SymPy and C."""
