"""The default ranker: one small network over text, traces, fields, time and group state."""
