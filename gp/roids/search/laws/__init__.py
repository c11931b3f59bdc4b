"""The law finder: short formulas made of products of powers, and functions of such products."""
