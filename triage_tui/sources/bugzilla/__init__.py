"""A live Bugzilla, through its REST API."""
