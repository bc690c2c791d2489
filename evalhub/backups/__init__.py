"""The whole workspace in one file that either database can read, and upgrades that keep one."""
