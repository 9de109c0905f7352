"""The last stage that sees rows."""
