"""Drawings: read one out of a reply, blind it and outline it. No Django in here."""
