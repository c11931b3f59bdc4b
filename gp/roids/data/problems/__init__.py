"""The built-in problems: the paper's synthetic functions and real data sets."""
