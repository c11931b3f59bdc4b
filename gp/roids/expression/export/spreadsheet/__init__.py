"""A model as a spreadsheet's formula."""
