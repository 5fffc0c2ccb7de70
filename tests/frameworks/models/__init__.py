"""Model files written by the real frameworks, and what those frameworks read from them."""
