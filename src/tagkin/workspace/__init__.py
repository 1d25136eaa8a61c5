"""What is worked out from the photos and kept, and can be worked out again."""
