"""Following a function's random draws down every branch, for `law`. docs/contributing.md says how."""
