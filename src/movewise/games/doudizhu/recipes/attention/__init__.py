"""The recipe `attention`. Read `splitting`, `inputs`, `layers`, `hands`, `network` and `learner` in turn."""
