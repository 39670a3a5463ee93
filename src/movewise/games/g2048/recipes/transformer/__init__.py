"""The recipes `transformer` and `imitate`. Only `network` imports PyTorch."""
