"""Find duplicate bug reports."""
