"""A model for people to read: plain text, LaTeX and MathML."""
