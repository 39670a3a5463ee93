"""Looking ahead: expectimax for the board games, and sampled deals for the card games."""
