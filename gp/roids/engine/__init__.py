"""Only the name that models pickled by release 1c98d22 refer to."""
