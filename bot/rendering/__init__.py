"""All outgoing text. The other modules build sections; `comment.render` makes them a comment."""
