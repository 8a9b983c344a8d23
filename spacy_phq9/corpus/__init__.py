"""Read posts and labels from files, and write results to them."""
