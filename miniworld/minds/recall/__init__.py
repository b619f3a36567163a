"""What comes back to mind: searches, lore, dreams and interviews."""
