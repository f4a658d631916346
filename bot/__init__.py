"""Forges, the service and the command line."""
