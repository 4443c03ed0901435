"""Bush-plane freight: planes pick up and deliver shipments that appear at random."""
