"""One archive of an installation: writing it, and restoring from it."""
