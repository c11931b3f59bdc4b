"""Only the name that models pickled by release 0.1.0 refer to."""
