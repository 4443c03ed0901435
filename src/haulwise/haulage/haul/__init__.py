"""One haul on its own: a truck's speed, time and energy along the road, loaded and back."""
