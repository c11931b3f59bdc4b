"""The bodies of the HTTP API. The service and the SDK both rest on them."""
