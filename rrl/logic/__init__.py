"""Terms, literals, tests, numeric features and rules, as data: printed, read and measured."""
