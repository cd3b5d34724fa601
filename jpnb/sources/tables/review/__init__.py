"""The review loop: a copy of the user's table with a model's answers, and room to correct them."""
