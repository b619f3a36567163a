"""The services of a running world. They own its tasks and its I/O."""
