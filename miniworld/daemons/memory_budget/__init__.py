"""MemoryBudget, and how it measures the machine."""
