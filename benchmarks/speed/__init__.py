"""Times each feature through each interface: `python -m benchmarks.speed SMALL LARGE`."""
