"""What OpenAPI and GraphQL sources share: credentials, sending and previews."""
