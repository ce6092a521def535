"""Looking after a home: making it, editing its sites, and clearing away what removed ones leave."""
