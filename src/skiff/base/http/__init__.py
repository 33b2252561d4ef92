"""HTTP: requests as data, and sending them without ever repeating a write."""
