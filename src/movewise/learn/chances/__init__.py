"""The chance network: how it forecasts without PyTorch, and how it is fitted to a policy's self-play."""
