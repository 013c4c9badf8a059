"""Policy classes: the kinds of policy that policy iteration can fit to labels."""
