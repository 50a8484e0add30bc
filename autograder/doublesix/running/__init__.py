"""Running notebooks: a fork server, limits and a sandbox."""
