"""Features that are derived from a world's declarations, by one typed grammar.

`sources` reads the declarations, `constructors` makes features of others, and `grammar` enumerates
them by cost on a `Sheet` of sample states. `actions` reads them at an action's arguments, and
combines their numbers, which gives the tests and keys of rules.
"""
