"""Task files: what they may say, reading and checking them, and the catalogue of those on offer."""
