"""What people read of a fit, and the frame and pictures that all HTML reports share."""
