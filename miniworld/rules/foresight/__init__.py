"""Works out the needs and effects of markdown rules from their steps, without running them."""
