"""A search's formulas propose terms, and a plain regression chooses and weighs them."""
