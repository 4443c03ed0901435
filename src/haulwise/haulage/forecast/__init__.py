"""The rest of a shift, simulated from what is known of it now."""
