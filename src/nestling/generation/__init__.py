"""Examples of calls from the user's own language model, which writes texts or labels the user's."""
