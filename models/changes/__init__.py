"""What a diff says for certain: its files, its declarations and its version bumps."""
