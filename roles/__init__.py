"""The roles. Each folder has tasks.py (pyinfra), and checks.py (testinfra) where there is state."""
