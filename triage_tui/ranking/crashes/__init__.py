"""The rankers that compare stack traces."""
