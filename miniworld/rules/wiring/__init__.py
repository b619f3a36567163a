"""Where rules meet the rest of the engine: verbs, descriptions, needs, goals, talk and rulings."""
