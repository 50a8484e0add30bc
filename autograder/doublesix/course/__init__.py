"""A course folder and what is done to it: release, grading, the gradebook."""
