"""From a grid to named columns: which rows are the header, data, notes or totals."""
