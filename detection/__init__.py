"""Pixels to fruit.

Images are ``uint8`` RGB arrays of shape (height, width, 3). A box is ``x, y, width, height`` in
pixels, from the top left corner. Whatever leaves a detector is in pixels of the upright, full-size
photo.
"""
