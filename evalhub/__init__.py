"""The ways in: pages and commands, with settings and accounts."""
