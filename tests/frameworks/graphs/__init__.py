"""Whole graphs, and every tensor that the real engines compute in them."""
