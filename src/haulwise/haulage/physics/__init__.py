"""How fast a truck drives a road, and the energy that it takes. It is all worked out before a run."""
