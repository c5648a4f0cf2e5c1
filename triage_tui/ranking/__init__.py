"""Find and order duplicate candidates."""
