"""What players try anywhere: the standard verbs and socials, searching and waiting."""
