"""Programmes to the last day, which ignore mixing: lookahead's horizon and the perfect-foresight bound."""
