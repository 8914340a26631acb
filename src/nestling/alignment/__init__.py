"""Alignment: finding the words that carry each argument of a call, which makes the call a tree."""
