"""The questions that the workbench asks, the process that works them out, and the answers that it keeps."""
