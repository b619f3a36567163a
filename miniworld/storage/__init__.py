"""The vault on disk: markdown codec, merging, journal, snapshots and the search index."""
