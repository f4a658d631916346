"""Everything kept on disk: databases, clones, indexes and model versions."""
