"""Browser checks of a built site."""
