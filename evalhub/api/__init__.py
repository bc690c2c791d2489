"""The HTTP API: tokens, and thin callers of the use cases."""
