"""Manifests: tables of photos and keywords, as CSV, TSV, JSON Lines or Parquet."""
