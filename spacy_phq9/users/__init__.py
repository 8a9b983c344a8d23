"""From posts to a row for each post, and to a score for each user."""
