"""A fitted model, set out for the person who brought the table."""
