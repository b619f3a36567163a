"""WorldKeeper and its clock."""
