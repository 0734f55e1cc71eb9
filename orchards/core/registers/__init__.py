"""A block's trees, from a file or from its outline."""
