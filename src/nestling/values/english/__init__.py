"""The words of English, apart from the rules.

A table of spellings maps the symbol that the rules know to the ways of writing it, parted by commas. What is
listed under the empty symbol is filler, and is dropped.
"""
