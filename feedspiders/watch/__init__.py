"""Watching a text, a product or a field for changes. Like the history, it knows no network, file or clock."""
