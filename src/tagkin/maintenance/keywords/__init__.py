"""The library's vocabulary: listing it, proposing merges, and renaming keywords everywhere."""
