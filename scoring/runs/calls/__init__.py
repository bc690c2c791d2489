"""Making many calls to a model without wasting one. `engine.call_all` is the way in."""
