"""Figures. Each function returns Matplotlib Axes, shows nothing and changes no global setting."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
