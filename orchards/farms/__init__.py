"""Farms, their people and their tokens."""
