"""Fetching with manners and guards: robots.txt, delays, private addresses, secrets and the browser."""
