"""The dashboard. Its routes serve its own pages, and are no part of the API."""
