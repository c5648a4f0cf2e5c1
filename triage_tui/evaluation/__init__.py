"""The studies. Each returns a value that any view can render."""
