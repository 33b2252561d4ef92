"""The one SQLite file that holds skills and operations."""
