"""The Tetris Bot Protocol, in which a front end and a bot exchange one JSON object a line."""
