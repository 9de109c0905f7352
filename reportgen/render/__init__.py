"""From a Report to pages and files."""
