"""Self-contained HTML pages: that of a fit, and the frame and pictures that all share."""
