"""Fruit to tonnes: the Django app, by subject."""
