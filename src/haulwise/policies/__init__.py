"""What policies share in every world: the catalogue of built-in ones, users' own code, and trained weights."""
