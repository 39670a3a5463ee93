"""Search for the card games: guess the hidden hands, try each move in them, and let a policy play on."""
