"""Find stack traces in text, and match them."""
