"""Runs inside sandbox containers, on Python 3.9's standard library.

Nothing here reads rocmfleet's catalogue: a stand-in made from it could not show it to be wrong.
"""
