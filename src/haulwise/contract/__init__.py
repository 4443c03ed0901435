"""What a world offers to experiments and reports, and the vocabulary that they share."""
