"""Background work. Its state lives in a table, so a lost message loses nothing."""
