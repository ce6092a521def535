"""From a page to items. Nothing here knows the network, files or the clock."""
