"""Studies: planning their runs, and gathering what those found."""
