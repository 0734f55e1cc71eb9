"""From stored frames to per-tree counts."""
