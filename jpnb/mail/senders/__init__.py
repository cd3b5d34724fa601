"""What a message itself tells of its sender: domains, links, its route and its authentication."""
