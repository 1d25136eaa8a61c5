"""What the model sees in a photo for itself. docs/reference/recognition.md explains the steps."""
