"""What is made of finished runs: tables, intervals and plots."""
