"""`evalhub NAME` is in NAME.py. Each imports what it needs when it runs, so help is quick."""
