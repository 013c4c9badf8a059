"""Our own studies, for `rrl reproduce`. See `rrl/experiments/studies` for how to add one."""
