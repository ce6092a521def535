"""Other tools' files, translated into site definitions."""
