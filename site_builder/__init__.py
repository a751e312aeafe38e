"""Image to Action: a static site that shows how a model turns a picture into an action."""
