"""Whether a corpus deserves its score: copies, wrong labels and leaks."""
