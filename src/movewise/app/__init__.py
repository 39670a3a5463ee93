"""The browser app: a server that holds the rules and the agents, and plain pages in `static/`."""
