"""Fills and improves a week's tours by ruin and repair, after Christiaens and Vanden Berghe's string removals."""
