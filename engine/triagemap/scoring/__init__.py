"""From signals to calibrated confidences and thresholds."""
