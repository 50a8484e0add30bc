"""An instructor's notebook, with no course: its cells, its forms, its generated regions and its worked solution."""
