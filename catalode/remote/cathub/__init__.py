"""A client for Catalysis-hub's GraphQL service. It saves pages, which `ingest` then reads."""
