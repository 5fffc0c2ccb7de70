"""The page's digit classifiers, and what their frameworks make of them."""
