"""From counts to totals with honest intervals, on plain arrays."""
