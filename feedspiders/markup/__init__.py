"""What any part may ask of markup: its text, its links, its regions and the words that name them."""
