"""How likely it is that a report duplicates a group."""

STRONG = 0.3
WEAK = 0.03
