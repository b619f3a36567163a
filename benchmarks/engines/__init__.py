"""Real engines under load: the embedded model's batches, llama-server's slots, and Concordia beside us."""
