"""Deleting, undoing it, and at last freeing the space."""
