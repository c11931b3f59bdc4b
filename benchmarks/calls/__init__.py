"""What each call of sessions, `downsample` and races takes through each interface."""
