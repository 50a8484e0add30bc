"""Monopoly as a Markov chain."""
