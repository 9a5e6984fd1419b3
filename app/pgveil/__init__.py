"""Share transactions without revealing which products sell together."""
