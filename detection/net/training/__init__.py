"""Training `net`. Only this folder needs PyTorch, from the `train` extra."""
