"""Errors on tables that follow no short law."""
