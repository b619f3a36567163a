"""Running a world: watching and steering residents, their model, and visitors."""
