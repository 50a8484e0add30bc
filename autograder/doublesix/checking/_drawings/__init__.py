"""Reading matplotlib's figures back into numbers, for `figures` and `plots`."""
