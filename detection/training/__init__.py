"""What the training of every method shares."""
