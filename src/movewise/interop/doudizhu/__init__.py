"""DouZero and RLCard, both ways: our agents at their tables, and their agents, deals and weights at ours."""
