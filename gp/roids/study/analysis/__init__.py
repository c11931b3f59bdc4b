"""A study's results, their statistics, and who won."""
