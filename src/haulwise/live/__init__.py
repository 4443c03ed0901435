"""The live advice service and its page."""
