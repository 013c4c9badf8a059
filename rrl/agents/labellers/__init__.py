"""Where policy iteration gets its states, the regrets of their actions, and its trials."""
