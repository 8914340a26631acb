"""Training, which `run.train_model` reads from top to bottom. The only place that imports torch."""
