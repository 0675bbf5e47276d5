"""Disposable practice hosts. They imitate the world from outside, and the roles cannot tell."""
