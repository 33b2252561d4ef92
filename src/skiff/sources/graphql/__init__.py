"""GraphQL endpoints as a source."""
