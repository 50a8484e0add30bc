"""A student's cells, statement by statement: one that fails costs only what needs it.

The stepping runs in the student's process, under either grader. docs/doubt.md has the rules.
"""
