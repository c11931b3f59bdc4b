"""What is done to a table before a search: encoding its columns, and merging repeated rows."""
