"""The ways in. Only this layer prints or exits."""
