"""The filters that ask of each match: whose is it, and is it denied, imagined, over or happy?"""

from . import factories  # noqa: F401
