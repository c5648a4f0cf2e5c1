"""The SQLite mirror: the truth from which everything else is derived."""
