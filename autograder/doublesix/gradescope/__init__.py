"""The autograder zip for Gradescope: building it here, and running it there."""
