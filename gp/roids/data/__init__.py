"""Tables, their splits and the built-in problems."""
