"""What a comparison of dispatchers says, in sentences."""
