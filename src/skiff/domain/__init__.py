"""Skills, tools, sources and the index: what the commands are made of."""
