"""From a scan of a residual limb to an explained prosthetic socket.

It supports a prosthetist's judgement and is not a certified device. The public names are listed in
`__init__.pyi`, and each is loaded when it is first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
