"""Runs and their cases, their files, and their screenshots."""
