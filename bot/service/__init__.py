"""From webhook to handler: `web` stores it as `work`, and `worker` runs that through `tasks`."""
