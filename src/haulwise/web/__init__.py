"""What the live service and the workbench share: who may talk to them, and how they listen."""
