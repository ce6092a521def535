"""The service over HTTP: feeds for readers, and pages for their owner."""
