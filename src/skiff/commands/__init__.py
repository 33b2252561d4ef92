"""The commands. Handlers take a context and their input, and return data or raise typed errors."""
