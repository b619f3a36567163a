"""The state of a world and the transactions that change it. Nothing here does I/O."""
