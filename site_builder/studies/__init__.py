"""Sealed studies and their audit."""
