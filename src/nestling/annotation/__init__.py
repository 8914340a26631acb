"""`nestling annotate`: a local page for labelling messages, and for correcting a file of examples."""
