"""Seeded matches, their intervals and records, and verification against a referee."""
