"""From a grid's scores to statistics, findings and files."""
