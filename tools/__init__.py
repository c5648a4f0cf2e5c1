"""Commands for maintainers. Run one as `python -m tools.NAME`."""
