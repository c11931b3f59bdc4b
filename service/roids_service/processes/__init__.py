"""Child processes, for heavy calls, slices and reports."""
