# The readers: a second module, which a page loads on demand.
