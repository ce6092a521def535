"""How each site stands, and the health feed that tells of it."""
