"""Screens of real interfaces, remade from pinned packages, and instructions for them."""
