"""Counting each fruit once across overlapping frames.

Linking needs no pixels, only each frame's `View`, so frames can be looked at in any order and on any worker.
Places in a frame are in thousandths of its long side, from its centre, with y down.
"""
