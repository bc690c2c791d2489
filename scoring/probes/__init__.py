"""Generated cases that carry the expectations which score them."""
