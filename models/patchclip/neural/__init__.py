"""The network: its input, its three modes, its losses and its optimiser."""
