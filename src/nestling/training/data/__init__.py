"""From examples to batches: the dev split, words as subwords, and bucketing."""
