"""Plumbing that knows nothing of skills or sources."""
