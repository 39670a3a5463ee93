"""The recipe `survival`: a small network learns how unlikely each board is to lose the game soon."""
