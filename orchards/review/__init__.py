"""People checking and correcting what the detector found."""
