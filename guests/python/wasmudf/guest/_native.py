"""The C module, which only the sandbox has. _native.pyi describes it."""

from _wasmudf import *
