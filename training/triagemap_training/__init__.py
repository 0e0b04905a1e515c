"""The offline job: reading sources, fitting a model, and measuring it."""
