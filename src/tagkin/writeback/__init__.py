"""Writing keywords to photos and sidecars, and taking that back."""
