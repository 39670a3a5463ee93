"""Plain networks in kernels, forward and backward. Nothing here imports PyTorch.

These are several times as quick as PyTorch on a CPU, because they skip zeros and allocate nothing large.
Each has a twin in PyTorch, which is the one to read first. The tests hold the two to the same numbers.
"""
