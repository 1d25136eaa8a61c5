"""Finding photos of the library: a query is parsed, matched against all photos, and ranked."""
