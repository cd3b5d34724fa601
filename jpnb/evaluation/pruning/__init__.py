"""How small a vocabulary can be, and which words deserve a second look."""
