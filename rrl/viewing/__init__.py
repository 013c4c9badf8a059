"""Pictures of states: in the terminal, at the keyboard and as GIFs; and HTML pages."""
