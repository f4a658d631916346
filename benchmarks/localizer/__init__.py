"""How the localizer's time and memory grow."""
