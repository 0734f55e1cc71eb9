"""What the REST API of every subject shares."""
