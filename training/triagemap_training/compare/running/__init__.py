"""Run a grid's jobs in parallel, measure them, and keep their results."""
