"""Formulas: operators, trees, the model, simplifying and exports. No search is known here."""
