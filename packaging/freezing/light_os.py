"""What `import os` means in skiff's frozen modules: the same objects, with `os` loaded only for those it defines.

Loading `os` builds every class of collections.abc, a fifth of the time that a query takes.
"""

import posix


def __getattr__(name):
    if name == "path":
        import posixpath as value
    elif name != "environ" and hasattr(posix, name):
        value = getattr(posix, name)
    else:
        import os

        value = getattr(os, name)
    globals()[name] = value
    return value
