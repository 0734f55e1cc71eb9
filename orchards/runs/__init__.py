"""What came in from the field: runs, their files and their frames."""
