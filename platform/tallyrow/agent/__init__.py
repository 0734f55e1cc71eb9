"""The vehicle's side: sending runs, and counting on board."""
