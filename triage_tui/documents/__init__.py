"""Sections of sentences, tables and charts, rendered so that report text stays text in every format."""
