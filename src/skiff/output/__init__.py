"""Turning a result into the bytes that a caller asked for."""
