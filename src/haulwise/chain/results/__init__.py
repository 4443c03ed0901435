"""What is told of a run: its figures, charts and flows, and what stands in the way of any plan."""
