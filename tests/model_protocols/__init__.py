"""What `tests.model_server` says on the wire: one module for each kind of provider.

Every reply uses 100 tokens in (40 of them cached) and 50 out (10 of them reasoning).
"""
