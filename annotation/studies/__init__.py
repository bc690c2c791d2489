"""Studies: what is reviewed, by whom, and how often."""
