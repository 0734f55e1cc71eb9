"""What grows where: cultivars, blocks and trees."""
