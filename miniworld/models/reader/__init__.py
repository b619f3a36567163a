"""Two small networks that find the answer to a question among some facts: a ranker and a reader."""
