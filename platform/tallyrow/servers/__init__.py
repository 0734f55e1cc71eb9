"""The processes that `tallyrow up` runs."""
