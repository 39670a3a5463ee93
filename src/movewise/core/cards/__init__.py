"""What the card games share in reading a position: cards as people type them, and facts that are missing."""
