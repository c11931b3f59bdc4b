"""What the evolving searches share: cases, parent selection, the archive and threads."""
