"""The public results: each joins a job to its report and its files."""
