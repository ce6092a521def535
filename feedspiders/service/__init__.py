"""What `feedspiders serve` does behind its pages. It leaves all fetching and parsing to other processes."""
