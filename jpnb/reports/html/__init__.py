"""Results → pages that work offline."""
