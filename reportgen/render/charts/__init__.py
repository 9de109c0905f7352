"""Charts: pure functions from a Report to plots, and the one module that draws plots."""
