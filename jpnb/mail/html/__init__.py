"""An HTML body → the text and links that its reader sees."""
