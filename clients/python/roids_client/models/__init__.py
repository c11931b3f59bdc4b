"""The bodies of the HTTP API, shared by the service and the SDK."""
