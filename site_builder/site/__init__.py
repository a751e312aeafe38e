"""Pages from runs and weights, and the one writer of the output folder."""
