"""Programmes over many days: the rolling plan that steers `lookahead`, and the perfect-foresight bound."""
