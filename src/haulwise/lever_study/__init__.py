"""What each lever on a mine's tonnes is worth, and what holds the mine back: all of `haulwise levers`."""
