"""Arithmetic on counts."""
