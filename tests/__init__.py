"""A regular package, so that no `tests` package that a dependency installs can hide it."""
