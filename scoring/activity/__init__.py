"""The log of who published, promoted, uncovered, exported or changed what."""
