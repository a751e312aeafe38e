"""GUI-Actor's method over any backbone, and recording with it."""
