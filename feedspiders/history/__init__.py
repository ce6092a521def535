"""What is remembered about a site, and the rules that keep old items from coming back as new. All of it is pure."""
