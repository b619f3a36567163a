"""Works out the values and conditions of rules."""
