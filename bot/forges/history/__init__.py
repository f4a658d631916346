"""What each forge can tell of a repository's closed issues and merged pull requests."""
