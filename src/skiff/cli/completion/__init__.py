"""What the shells need in order to complete a command line."""
