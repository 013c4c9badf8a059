"""Relational reinforcement learning in Python and SWI-Prolog.

`__init__.pyi` lists the public names. Each is imported when first used, so `import rrl` is quick
and does not start Prolog.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("WorldEnv")  # it needs the gymnasium extra
__all__.remove("rddl_agent")  # and this the rddl extra
