"""`net`: a small convolutional network that marks the centre, size and ripeness of each fruit."""
