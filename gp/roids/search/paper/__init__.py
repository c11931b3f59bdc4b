"""The search of the `paper` preset: the paper's recipe, on the compiled engine or on DEAP."""
