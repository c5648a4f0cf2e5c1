"""Jobs that move data between a tracker and the mirror: import, sync and push."""
