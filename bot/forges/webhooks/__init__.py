"""From a webhook's headers and bytes to events, with no I/O."""
