"""From counts to each task's part of the Report."""
