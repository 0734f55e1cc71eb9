"""The arithmetic, on plain values and arrays. No Django here."""
