"""A session: skiff, already warm, running command lines for one source."""
