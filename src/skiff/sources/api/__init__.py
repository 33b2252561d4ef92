"""What OpenAPI and GraphQL sources share: credentials, sending, paging and previews."""
