"""Data augmentation: each epoch sees every example in a new form."""
