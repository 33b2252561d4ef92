"""The one operation type, and everything written once on top of it."""
