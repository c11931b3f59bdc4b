"""Calls that take long. They wait in bounded queues, for processes that can be stopped."""
