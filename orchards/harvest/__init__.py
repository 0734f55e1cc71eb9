"""What people measured, and the yield that follows."""
