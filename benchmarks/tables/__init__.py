"""Public tables with categories, dates and gaps, beside linear models and gradient boosting."""
