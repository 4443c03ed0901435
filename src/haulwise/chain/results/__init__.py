"""What is told of a run: its figures, charts and flows, and the clients that nothing could satisfy."""
