"""An account as plain text and as a markdown note."""
