"""Graded model comparison and audit reports from prediction files."""
