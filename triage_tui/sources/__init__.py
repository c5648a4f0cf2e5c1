"""Turn a Bugzilla server or an export file into records."""
