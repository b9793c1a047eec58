"""Declares the functions to the SDK."""
