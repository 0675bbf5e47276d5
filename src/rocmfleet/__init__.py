"""Install, pin and verify ROCm on a fleet of Ubuntu hosts."""
