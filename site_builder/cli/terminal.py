"""Printing text that came from a user's files."""

import re


def printable(text: str) -> str:
    """A tag or a file's name must not be able to send the terminal a command."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)
