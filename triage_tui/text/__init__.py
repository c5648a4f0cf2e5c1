"""Turn text into terms, and make it safe to show."""
