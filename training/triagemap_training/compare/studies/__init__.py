"""The two papers' studies, each as a list of cells."""
