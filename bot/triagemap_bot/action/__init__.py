"""What is particular to running inside GitHub Actions."""
