"""Reading and validating what a request brings."""
