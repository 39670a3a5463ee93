"""Running on a Ray cluster. Workers need Movewise installed, and nothing else of the driver's machine."""
