"""What the tests share: loopback websites, scratch homes and small pages."""
