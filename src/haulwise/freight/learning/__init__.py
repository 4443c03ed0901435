"""Learning the weights of `competitive` and `lookahead`."""
