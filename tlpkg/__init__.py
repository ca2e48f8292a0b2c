"""Builds TileLang's packages: pins, sources, packages, repository, clean root, report."""
