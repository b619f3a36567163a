"""What a character takes to be so: `sightings` go into memories, and `recollection` adds them up."""
