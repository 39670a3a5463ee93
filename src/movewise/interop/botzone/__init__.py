"""Playing on Botzone, the public ladder of Peking University."""
