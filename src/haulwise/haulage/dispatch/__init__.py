"""What every dispatcher is given and gives back, and the dispatching that a mine has without one of ours."""
