"""Writing the plainest selectors that give the chosen items and fields."""
