"""The real `patchhound serve` on loopback. Run each as `python -m benchmarks.service.NAME`."""
