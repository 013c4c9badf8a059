"""What a simulator can tell: the transition graph and its values, games, rollouts and plans."""
