"""The built-in assignments: one folder each, with its rules, probes and judges."""
