"""ROIDS with DEAP."""
