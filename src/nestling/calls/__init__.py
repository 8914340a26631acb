"""Tools, and calls of them: the way in to a tree, and the way out of it."""
