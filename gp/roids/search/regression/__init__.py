"""Linear, logistic and Poisson regressions as candidates, on columns and on found terms."""
