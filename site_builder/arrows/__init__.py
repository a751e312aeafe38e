"""Arrow pictures and the models that read them."""
