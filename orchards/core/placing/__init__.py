"""Putting a pass's distinct fruit on trees.

Places and directions are complex numbers in metres, east + north × i, so multiplying by i turns to the left.
"""
