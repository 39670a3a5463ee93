"""One folder a game. Each folder's `SPEC` tells the registry what it offers."""
