"""A formula for the log-odds of a yes/no target, around any search for numbers."""
