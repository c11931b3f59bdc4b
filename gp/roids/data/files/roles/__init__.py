"""Columns as features, target, weights or groups, for a fit or for a prediction."""
