"""Messages about new items and about health, through Apprise. It is slow to load, so only sending imports it."""
