"""The C modules of interpreter/watch.c and zone.c, which only the sandbox has. _boot_native.pyi describes them."""

from _wasmudf_watch import *
from _wasmudf_zone import *
