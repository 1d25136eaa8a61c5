"""From what the user names to stored photos."""
