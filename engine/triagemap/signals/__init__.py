"""Each task's candidates and the numbers that describe them."""
