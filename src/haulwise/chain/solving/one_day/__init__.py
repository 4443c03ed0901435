"""The best flows for one day, given what a tonne dug, kept or shipped is worth."""
