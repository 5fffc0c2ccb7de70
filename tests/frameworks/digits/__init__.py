"""The digit classifier of the Faults view, and what PyTorch makes of it."""
