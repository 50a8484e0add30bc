"""Miniopoly: simulating a small board game, and estimating the chance of going bankrupt."""
