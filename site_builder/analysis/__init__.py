"""Pure functions from runs to figures."""
