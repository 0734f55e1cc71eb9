"""Measurements side by side with peers. See docs/speed.md."""
