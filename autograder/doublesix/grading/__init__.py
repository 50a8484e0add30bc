"""One submission from its files to its result, with no course or gradebook."""
