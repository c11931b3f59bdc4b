"""What a caller sends, checked: errors, cells that were not evaluated, and strata."""
