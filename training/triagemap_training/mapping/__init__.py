"""Fit the self-organizing map and name its areas."""
