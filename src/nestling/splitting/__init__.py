"""`nestling split`: which examples are set aside, the files that hold them, and writing those."""
