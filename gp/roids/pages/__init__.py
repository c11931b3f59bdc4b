"""What the self-contained reports share: their frame and their pictures."""
