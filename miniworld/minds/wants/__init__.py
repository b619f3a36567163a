"""What a resident might want next: `duties` that are due, `whims`, and the `balance` of doing and talking."""
