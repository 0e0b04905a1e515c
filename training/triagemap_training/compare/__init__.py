"""Compare text representations on any tracker, as Pontejos (2023) and Chen et al. did."""
