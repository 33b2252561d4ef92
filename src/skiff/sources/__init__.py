"""Where tools come from, and the saved sources."""
