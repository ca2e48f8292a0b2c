"""Modules that also run where tlpkg is not: in Conan recipes, and on a GPU host.

Each is copied alone, so it imports nothing but the standard library.
"""
