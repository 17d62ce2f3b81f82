"""All that a plugin imports. The built-in levels use nothing else.

The names are listed in `plugin.pyi` by the folder that they come from, and each is loaded when it is first
used. docs/plugins.md has the hooks.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub("socketassist", __file__)
