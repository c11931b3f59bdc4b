"""All SQL, written for both SQLite and PostgreSQL."""
