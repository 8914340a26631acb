"""The training loop: its plan, optimiser, early stopping, checkpoints and processes."""
