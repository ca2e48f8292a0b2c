"""Builds to a signed, static site and a Conan remote."""
