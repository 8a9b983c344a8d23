"""Build a labelled set of users from a dump of posts."""
