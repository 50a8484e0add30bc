"""Rewriting the parts of a master that follow from the rules, and nothing else."""
