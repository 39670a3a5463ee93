"""The recipe `survival`: an n-tuple network that learns the risk of losing, on downgraded boards."""
