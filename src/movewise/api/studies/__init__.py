"""Studies: variants by seeds, at equal budget. Read `design`, then `job`, then `runner`."""
